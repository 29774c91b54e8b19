// Two goroutines count in one global. The twin has the lines that start with PADDED.
// verdict: false
// fields: Stats::hits Stats::misses

package main

import (
	"fmt"
	"os"
	"strconv"
	"sync/atomic"
	"time"
)

type Stats struct {
	hits int64
	//PADDED _ [64]byte
	misses int64
}

var stats Stats

func count(counter *int64, deadline time.Time, done chan bool) {
	for time.Now().Before(deadline) {
		for i := 0; i < 4000; i++ {
			atomic.AddInt64(counter, 1) // contended
		}
	}
	done <- true
}

func main() {
	millis, _ := strconv.Atoi(os.Args[1])
	deadline := time.Now().Add(time.Duration(millis) * time.Millisecond)
	done := make(chan bool)
	go count(&stats.hits, deadline, done)
	go count(&stats.misses, deadline, done)
	<-done
	<-done
	fmt.Printf("%.3f\n", float64(millis)*2e6/float64(stats.hits+stats.misses))
}
