package controllers

import (
	"fmt"

	"github.com/go-logr/logr"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/render"
)

// Options are the manager's settings.
type Options struct {
	render.Options
	UninstallPolicy UninstallPolicy
	// Namespace is the operator's own, which no tenant may have.
	Namespace               string
	MaxConcurrentReconciles int
	// AuditLog gets a line for each change to access, and so must drop none. The default is the manager's logger.
	AuditLog logr.Logger
}

// UninstallPolicy says what becomes of tenants when the operator or its CRD is removed.
type UninstallPolicy string

// The uninstall policies.
const (
	UninstallOrphan UninstallPolicy = "orphan"
	UninstallClean  UninstallPolicy = "clean"
)

// Set implements flag.Value.
func (p *UninstallPolicy) Set(value string) error {
	if policy := UninstallPolicy(value); policy != UninstallOrphan && policy != UninstallClean {
		return fmt.Errorf("must be %s or %s", UninstallOrphan, UninstallClean)
	}
	*p = UninstallPolicy(value)
	return nil
}

// forNamespaces returns what the policy does to a namespace, and nothing for no policy.
func (p UninstallPolicy) forNamespaces() v1alpha1.DeletionPolicy {
	switch p {
	case "":
		return ""
	case UninstallClean:
		return v1alpha1.DeletionPolicyDelete
	default:
		return v1alpha1.DeletionPolicyOrphan
	}
}

func (p *UninstallPolicy) String() string { return string(*p) }

// Type implements pflag.Value.
func (p *UninstallPolicy) Type() string { return "orphan|clean" }
