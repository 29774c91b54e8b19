# shellcheck shell=dash
# Runs in the arm64 guest, for arm64_test.cpp. There, a cycle is an instruction and a nanosecond.

record() {
  name=$1
  shift
  step "$name" hotline record --buildid-dir /work/cache -c 100003 -o "$name.data" "$@"
}

step doctor hotline doctor
record cycles -- burn 100
step cycles_report hotline report --stdio -n -s dso,sym -i cycles.data
step frequency hotline record --buildid-dir /work/cache -F 2000 -o frequency.data -- burn 100
record group -e '{cycles,instructions}' -- burn 100
record counters -e '{cycles,instructions}:S' -- burn 100
record unwound -g -- burn 60
record copies -g --keep-stacks -- burn 30
record frame_pointers --call-graph fp -- burn_fp 60
record idle -e cycles:I -- true
record pinned -a -e "$(seq 9 | sed 's/.*/instructions:D/' | tr '\n' , | sed 's/,$//')" -- true
for tool in hotline perf; do
  step "${tool}_stat" "$tool" stat -x, -e cycles:u,instructions:u -- burn 100
  step "${tool}_crowded" "$tool" stat -x, -e "$(seq 12 | sed 's/.*/instructions:u/' | tr '\n' , | sed 's/,$//')" -- burn 300
done
step top hotline top --stdio -c 100003 -- burn 100

record kernel -g -- dd if=/dev/urandom of=/dev/null bs=64k count=100
step kernel_code hotline annotate --stdio2 -i kernel.data chacha_permute
step kernel_json hotline annotate --format json -i kernel.data chacha_permute
