package access

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestASubjectGetsTheTenantsRolesInPlaceOfItsUsername(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, `{clusterRoles: [viewer], permissions: {resources: [{resource: secret, level: R}]},
		namespaces: [{name: prod, members: [{kind: User, name: lead@example.com, role: tester}]}]}`)
	x.User().May("list pods", "get secrets")

	x.Edit("identity: {subject: {kind: User, name: lead@example.com}}").Ready()
	x.User().MayNot("list pods", "get secrets").In(x.Further("prod")).MayNot("list pods")
	x.As("lead@example.com").May("list pods", "get secrets").In(x.Further("prod")).May("create pods").MayNot("get secrets")

	x.Edit(`identity: {subject: {kind: Group, name: "oidc:leads"}}`).Ready()
	x.As("lead@example.com").MayNot("list pods")
	x.As("anyone", "oidc:leads").May("list pods", "get secrets")
	x.As("oidc:leads").MayNot("list pods")
}

func TestAServiceAccountKeepsItsAnnotationsAndThoseOfOthers(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, `serviceAccounts: [{name: app, annotations: {eks.amazonaws.com/role-arn: one, old: a}}, {name: default, annotations: {a: b}}]`)
	account := x.Child("ServiceAccount/app")
	account.Patch("metadata: {annotations: {theirs: c}}")
	fixture.ComesBack(account, func() { account.Patch("metadata: {annotations: {eks.amazonaws.com/role-arn: another-teams}}") })
	require.Equal(t, "b", x.Child("ServiceAccount/default").Get().GetAnnotations()["a"])

	x.Edit("serviceAccounts: [{name: app, annotations: {eks.amazonaws.com/role-arn: two}}]").Ready().StaysQuiet()
	require.Subset(t, account.Get().GetAnnotations(), map[string]string{"eks.amazonaws.com/role-arn": "two", "theirs": "c"})
	require.NotContains(t, account.Get().GetAnnotations(), "old")
	require.NotContains(t, x.Child("ServiceAccount/default").Get().GetAnnotations(), "a")
}
