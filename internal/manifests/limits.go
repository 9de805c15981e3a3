package manifests

import (
	"fmt"

	"github.com/zoperator/zoperator/internal/yamlsize"
)

// These hold for all the files of one Read together.
const (
	mostBytes     = 64 << 20
	mostFiles     = 100_000
	mostDocuments = 100_000
	mostNodes     = 5_000_000
	mostManifests = 100_000
	// mostGrowth is what aliases may add.
	mostGrowth = 8 << 20
	// MostProblems leaves room for several mistakes in each tenant of a large fleet.
	MostProblems = 50_000
)

// These hold for one document, or one item of a large List.
const (
	mostDocumentBytes = 16 << 20
	// mostDocumentGrowth is what aliases may add: as much as the API server takes in one request.
	mostDocumentGrowth = 3 << 20
)

var documentLimits = yamlsize.Limits{Nodes: 1_000_000, Depth: 100, Width: 100_000}

// ErrTooManyProblems ends the search for problems.
var ErrTooManyProblems = pastLimit(MostProblems, "errors; the rest is not checked")

var errTooManyFiles = pastLimit(mostFiles, "files")

func pastLimit(limit int, unit string) error {
	return fmt.Errorf("takes the input past its limit of %d %s", limit, unit)
}

// cost is what decoding some documents would take.
type cost struct{ nodes, growth, objects int64 }

func (c *cost) add(other cost) error {
	c.nodes, c.growth = c.nodes+other.nodes, c.growth+other.growth
	switch {
	case c.growth > mostGrowth:
		return pastLimit(mostGrowth>>20, "MiB added by YAML aliases")
	case c.nodes > mostNodes:
		return pastLimit(mostNodes, "keys and values")
	default:
		return nil
	}
}

// findings counts what decoded documents hold.
type findings struct{ manifests, problems int }

func (f *findings) add(found Input) error {
	f.manifests, f.problems = f.manifests+len(found.Manifests), f.problems+len(found.Problems)
	switch {
	case f.manifests > mostManifests:
		return pastLimit(mostManifests, "UserConfigs, TenantProfiles, TenantAddons and TenantTemplates")
	case f.problems > MostProblems:
		return ErrTooManyProblems
	default:
		return nil
	}
}
