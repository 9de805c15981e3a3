// Package policy tests the allow-lists, the admission policies behind them, and zoperator verify.
package policy

import (
	"testing"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestMain(m *testing.M) { fixture.Main(m) }
