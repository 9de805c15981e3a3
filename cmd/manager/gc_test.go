package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyASmallHeapMayGrowByMoreThanHalf(t *testing.T) {
	for inUse, percent := range map[uint64]int{0: 400, 6 << 20: 300, 16 << 20: 100, 24 << 20: 50, 1 << 30: 50} {
		assert.Equal(t, percent, gcPercent(inUse), "with %d bytes in use", inUse)
	}
}
