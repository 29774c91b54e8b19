package main

import "os"

type Burrow struct{ depth uint64 }

//go:noinline
func (burrow *Burrow) Dig() {
	burrow.depth ^= 0x21454e494c544f48 // Dig's line
}

func main() {
	burrow := Burrow{uint64(len(os.Args))}
	burrow.Dig()
}
