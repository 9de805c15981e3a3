package controllers

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
)

func TestTheUsernamePrefixIsInferredOnlyBeyondDoubt(t *testing.T) {
	const unclear = "?"
	members := []v1alpha1.Member{{Kind: rbacv1.UserKind, Name: "partner:ann", Role: v1alpha1.RoleTester}}
	for bound, want := range map[string]string{
		"bob=admin":                          "",
		"ann=viewer bob=admin":               "",
		"oidc:ann=viewer oidc:ann=admin":     "oidc:",
		"oidc:ann=viewer partner:ann=tester": "oidc:",
		"joann=viewer corpann=permissions":   "corp",
		"oidc:ann=viewer removed:ann=viewer": unclear,
		"ann=viewer partner:ann=admin":       unclear,
		"joann=viewer":                       unclear,
	} {
		var present resolve.Grants
		for entry := range strings.FieldsSeq(bound) {
			name, role, _ := strings.Cut(entry, "=")
			present.List = append(present.List, resolve.Grant{Subject: rbacv1.Subject{Kind: rbacv1.UserKind, Name: name}, Role: v1alpha1.TenantRole(role)})
		}
		prefix, err := inferPrefix("ann", members, present)
		if err != nil {
			prefix = unclear
		}
		require.Equal(t, want, prefix, bound)
	}
}
