// Package templates tests TenantTemplates, and the objects of any kind that are applied server-side.
package templates

import (
	"testing"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestMain(m *testing.M) { fixture.Main(m) }
