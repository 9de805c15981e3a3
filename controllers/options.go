package controllers

import (
	"github.com/go-logr/logr"

	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/uninstall"
)

// Options are the manager's settings.
type Options struct {
	render.Options
	UninstallPolicy uninstall.Policy
	// Namespace is the operator's own, which no tenant may have.
	Namespace               string
	MaxConcurrentReconciles int
	// AuditLog gets a line for each change to access, and so must drop none. The default is the manager's logger.
	AuditLog logr.Logger
}
