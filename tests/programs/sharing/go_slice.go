// Each goroutine locks its own shard of a slice. The twin has the lines that start with PADDED.
// verdict: false
// fields: Shard::mu

package main

import (
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"
)

type Shard struct {
	mu    sync.Mutex
	count int
	//PADDED _ [64]byte
}

func fill(shards []Shard, own int, deadline time.Time, done chan bool) {
	for time.Now().Before(deadline) {
		for i := 0; i < 4000; i++ {
			shards[own].mu.Lock() // contended
			shards[own].count++
			shards[own].mu.Unlock()
		}
	}
	done <- true
}

func main() {
	millis, _ := strconv.Atoi(os.Args[1])
	deadline := time.Now().Add(time.Duration(millis) * time.Millisecond)
	shards := make([]Shard, 4)
	done := make(chan bool)
	go fill(shards, 0, deadline, done)
	go fill(shards, 1, deadline, done)
	<-done
	<-done
	fmt.Printf("%.3f\n", float64(millis)*2e6/float64(shards[0].count+shards[1].count))
}
