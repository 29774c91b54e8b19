// A method and a function, for their names.
package main

import "os"

type Box struct{ side int }

//go:noinline
func (box *Box) Area() int { return box.side * box.side }

//go:noinline
func measure(box *Box) int { return box.Area() + 1 }

func main() {
	box := &Box{len(os.Args)}
	for round := 0; round < 50_000_000; round++ {
		measure(box)
	}
}
