# shellcheck shell=dash
# Runs in the guest with Debian 11's kernel: see portable_test.cpp.
step doctor hotline doctor
step top hotline top --stdio -d 100 -F 500 -- burn 2000
step record hotline record -g -F 200 -- burn 1000
step stacks hotline export --format folded -o -
step annotate hotline annotate --stdio heavy
step c2c hotline c2c -F 1000 -- two_globals 5000 pinned

# A program that only a container has, on overlayfs, where no build id comes with its mapping.
mkdir -p /tmp/image /tmp/changes /tmp/scratch /tmp/container
cp -R /lib /lib64 /tmp/image
cp /bin/burn /tmp/image/inside
mount -t overlay -o lowerdir=/tmp/image,upperdir=/tmp/changes,workdir=/tmp/scratch none /tmp/container
step whole hotline record -a -F 500 -o whole.data -- chroot /tmp/container /inside 2000
umount /tmp/container
step container hotline report --stdio -s dso,sym -i whole.data
