package addon

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const (
	mostWarningsOfAReason = 4
	// longestQuote leaves room for the remedy after an author's own text.
	longestQuote = 200
)

type warnings []v1alpha1.Warning

func (w *warnings) add(reason, format string, args ...any) {
	*w = append(*w, v1alpha1.Warning{Reason: reason, Message: fmt.Sprintf(format, args...)})
}

// first returns the first few warnings of each reason. The last of them counts the rest.
func (w warnings) first() []v1alpha1.Warning {
	total, seen := map[string]int{}, map[string]int{}
	for _, warning := range w {
		total[warning.Reason]++
	}
	var kept []v1alpha1.Warning
	for _, warning := range w {
		seen[warning.Reason]++
		if more := total[warning.Reason] - mostWarningsOfAReason; more > 0 && seen[warning.Reason] == mostWarningsOfAReason {
			warning.Message += fmt.Sprintf(" (and %d more like it)", more)
		}
		if seen[warning.Reason] <= mostWarningsOfAReason {
			kept = append(kept, warning)
		}
	}
	return slices.Clip(kept)
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "..."
}
