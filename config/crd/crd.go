// Package crd embeds the generated CustomResourceDefinitions.
package crd

import "embed"

// Files holds one CRD in each bases/*.yaml.
//
//go:embed bases/*.yaml
var Files embed.FS

// Amounts holds the admission policy, and its binding, that completes the CRDs' schemas.
//
//go:embed amounts.yaml
var Amounts string
