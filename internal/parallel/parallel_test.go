package parallel

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestResultsHaveNoGapWhereverTheWorkStops(t *testing.T) {
	items := make([]int, 1000)
	for i := range items {
		items[i] = i + 1
	}
	for _, last := range items {
		results := Map(items, func(item int) (int, bool) { return item, item < last })
		require.GreaterOrEqual(t, len(results), last)
		require.Equal(t, items[:len(results)], results)
	}
	require.Less(t, len(Map(items, func(item int) (int, bool) { return item, false })), len(items))
}
