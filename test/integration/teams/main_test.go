// Package teams tests further namespaces and self-service.
package teams

import (
	"testing"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestMain(m *testing.M) { fixture.Main(m) }

const (
	// offering is a spec whose developers may ask.
	offering = fixture.Developers + "\nselfService: {maxNamespaces: 3}\n"
	deploy   = "create deployments.apps"
	look     = "list pods"
)
