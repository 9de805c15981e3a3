// Package deletion tests deletion policies, grace periods and uninstalling.
package deletion

import (
	"testing"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestMain(m *testing.M) { fixture.Main(m) }
