// Package tenantroles embeds the ClusterRoles that tenants are bound to.
package tenantroles

import "embed"

// Files holds each role in the file of its name, such as viewer.yaml.
//
//go:embed viewer.yaml tester.yaml developer.yaml admin.yaml owner.yaml
var Files embed.FS
