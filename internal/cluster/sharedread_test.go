package cluster

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestASharedReadIsSentAfterEachCallerAsked(t *testing.T) {
	for _, test := range []struct {
		name    string
		latency time.Duration
		reads   int
	}{
		{"one after another", 20 * time.Millisecond, 51},
		{"beside one that hangs", time.Minute, 5},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var shared sharedRead[time.Time]
				var reads atomic.Int32
				var callers sync.WaitGroup
				for range 1000 {
					callers.Go(func() {
						asked := time.Now()
						sent, err := shared.after(t.Context(), func(context.Context) (time.Time, error) {
							reads.Add(1)
							defer time.Sleep(test.latency)
							return time.Now(), nil
						})
						assert.NoError(t, err)
						assert.WithinRange(t, sent, asked, asked.Add(readTimeout))
					})
					time.Sleep(time.Millisecond)
				}
				callers.Wait()
				assert.InDelta(t, test.reads, reads.Load(), 1)
			})
		})
	}
}
