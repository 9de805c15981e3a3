//go:build compat

package compat

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestOneCommitRenamesMovesOrSplitsUnderArgoCD(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	a := e.StartArgoCD(t)
	// Argo CD prunes before it applies, unless the object says otherwise.
	reorganise(t, a, "prune-first", nil)
	reorganise(t, a, "prune-last", map[string]string{fixture.SyncOptions: "PruneLast=true"})
}

func reorganise(t *testing.T, a fixture.ArgoCD, application string, annotations map[string]string) {
	e := a.Env
	write := func(x *fixture.Tenant, spec string) {
		manifest := x.Manifest(fixture.Developers + "\n" + spec)
		manifest.SetAnnotations(annotations)
		a.Write(application, manifest)
	}
	commit := func(gone ...*fixture.Tenant) {
		for _, x := range gone {
			a.Remove(application, x.Object)
		}
		fixture.IsSyncedAnd(a.Sync(application, "Succeeded"), "Healthy")
		for _, x := range gone {
			x.Goes()
		}
	}
	billing, payments, shop, checkout, ledger, rival := e.Pick(t), e.Pick(t), e.Pick(t), e.Pick(t), e.Pick(t), e.Tenant(t, "")
	grant := "members: [{kind: ServiceAccount, name: ci, namespace: " + billing.NS + ", role: developer}]"
	prod, books, cart := "{name: prod, "+grant+"}", "{name: books, "+grant+"}", "{name: cart, "+grant+"}"
	const team = "serviceAccounts: [{name: ci}]\nselfService: {maxNamespaces: 1}\n"
	write(billing, team+"namespaces: ["+prod+", "+books+", "+cart+"]")
	write(shop, "")
	commit()
	request := billing.Ask("pr-1", "lifetime: 8h").Ready()
	all := []*fixture.Tenant{billing, request.For, billing.Further("prod"), billing.Further("books"), billing.Further("cart")}
	var checks []func()
	for _, in := range all {
		checks = append(checks, in.Serve(rival))
	}
	uid := request.Get().GetUID()
	belongTo := func(owners ...*fixture.Tenant) {
		t.Helper()
		for i, in := range all {
			owners[i].ComesToOwn(in).Ready().HasNoWarning().Developer().May("create deployments.apps")
			if checks[i](); i > 1 {
				in.As("system:serviceaccount:" + billing.NS + ":ci").May("create deployments.apps")
			}
		}
		require.Equal(t, request.For.NS, request.Is(v1alpha1.ReasonResourcesCreated).Namespace)
		require.Equal(t, uid, request.Get().GetUID())
	}

	write(payments, team+"takesOverFrom: ["+billing.Name+"]\nnamespaces: ["+prod+", "+books+", "+cart+"]")
	commit(billing)
	belongTo(payments, payments, payments, payments, payments)

	write(payments, team+"namespaces: ["+prod+", "+books+"]")
	write(shop, "takesOverFrom: ["+payments.Name+"]\nnamespaces: ["+cart+"]")
	commit()
	belongTo(payments, payments, payments, payments, shop)

	write(checkout, team+"takesOverFrom: ["+payments.Name+"]\nnamespaces: ["+prod+"]")
	write(ledger, "takesOverFrom: ["+payments.Name+"]\nnamespace: {name: "+ledger.NS+"}\nnamespaces: ["+books+"]")
	commit(payments)
	belongTo(checkout, checkout, checkout, ledger, shop)
}
