// Package provisioning tests that objects are made as declared, repaired, and never taken from others.
package provisioning

import (
	"testing"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestMain(m *testing.M) { fixture.Main(m) }
