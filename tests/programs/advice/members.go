package main

import "sync/atomic"

type Stats struct {
	hits int64
	/*FIX*/
	misses int64
}

var stats Stats

func count(counter *int64, done chan bool) {
	for i := 0; i < 40000000; i++ {
		atomic.AddInt64(counter, 1)
	}
	done <- true
}

func main() {
	done := make(chan bool)
	go count(&stats.hits, done)
	go count(&stats.misses, done)
	<-done
	<-done
}
