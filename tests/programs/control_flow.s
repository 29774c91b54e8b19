# One of each kind of control flow, at offsets that no compiler can change. It is never run.
	.text
	.globl	walk
	.type	walk, @function
walk:
	xor	%eax, %eax		# 0
	test	%rdi, %rdi		# 2
	je	.Ldone			# 5
.Lloop:
	mov	%rdi, %rcx		# 7
	imul	%rcx, %rax		# a
	add	%rcx, total(%rip)	# e
	test	$1, %cl			# 15
	jne	.Lnext			# 18
	call	step			# 1a
.Lnext:
	dec	%rdi			# 1f
	js	walk.cold		# 22
	jne	.Lloop			# 28
	jb	.Lloop			# 2a
.Ldone:
	ret				# 2c
	.size	walk, . - walk

	.globl	step
	.type	step, @function
step:
	shl	$3, %rax		# 0
	call	*%rsi			# 4
	call	puts@PLT		# 6
	ret				# b
	call	*abort@GOTPCREL(%rip)	# c
	.byte	0x06			# 12
	.size	step, . - step

	.globl	main
	.type	main, @function
main:
	call	walk
	ret
	.size	main, . - main

	.section .text.unlikely, "ax", @progbits
	.type	walk.cold, @function
walk.cold:
	neg	%rdi
	jmp	.Lloop
	.size	walk.cold, . - walk.cold

	.data
	.type	total, @object
total:
	.quad	0
	.size	total, 8

	.section .note.GNU-stack, "", @progbits
