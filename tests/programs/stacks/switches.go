// Spends its time in an inlined function, in C, and on the runtime's own stack.
package main

/*
static volatile long sink;
__attribute__((noinline)) void in_c(long rounds) {
#ifdef CROWDED
	// It needs so many registers that rbp is among them, unless that is the frame pointer.
	for (; rounds > 0; --rounds) {
		__asm__ volatile("" : : : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11",
		                 "r12", "r13", "r14", "r15");
	}
#endif
	for (long round = 0; round < rounds; ++round) sink += round;
}
*/
import "C"

type node struct{ left, right *node }

var kept *node

func mix(value, round uint64) uint64 { return value*31 + round/(value|1) }

//go:noinline
func pure() (value uint64) {
	for round := uint64(0); round < 20000000; round++ {
		value = mix(value, round)
	}
	return
}

//go:noinline
func throughC() { C.in_c(200000000) }

func tree(depth int) *node {
	if depth == 0 {
		return nil
	}
	return &node{tree(depth - 1), tree(depth - 1)}
}

func main() {
	println(pure())
	throughC()
	for round := 0; round < 8; round++ {
		kept = tree(18)
	}
}
