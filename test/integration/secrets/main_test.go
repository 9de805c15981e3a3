// Package secrets tests sealed and external secrets with their real controllers.
package secrets

import (
	"testing"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestMain(m *testing.M) { fixture.Main(m) }
