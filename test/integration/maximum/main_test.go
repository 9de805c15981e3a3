// Package maximum tests tenants at every limit of the schema.
package maximum

import (
	"testing"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestMain(m *testing.M) { fixture.Main(m) }
