// Package monitoring tests the status, its warnings and the metrics.
package monitoring

import (
	"testing"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestMain(m *testing.M) { fixture.Main(m) }
