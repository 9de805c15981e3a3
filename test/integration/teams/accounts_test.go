package teams

import (
	"testing"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func accountOf(namespace string) (member, user string) {
	return "{kind: ServiceAccount, name: ci, namespace: " + namespace + ", role: developer}", "system:serviceaccount:" + namespace + ":ci"
}

func TestAnAccountOfHomeReachesEveryNamespaceOnceItsNamespaceIsNamed(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	member, account := accountOf(x.NS)
	x.Apply("namespaces: [{name: a}]\nmembers: [" + member + "]").Ready().HasNoWarning()
	x.As(account).May(deploy)
	x.Further("a").As(account).May(deploy)
}

func TestNoRequestGetsANameWhoseAccountsAreMembers(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, offering)
	own, _ := accountOf(x.Further("own").NS)
	foreign, _ := accountOf(x.Further("foreign").NS)
	x.Edit("namespaces: [{name: prod, members: [" + own + "]}]").Ready()
	e.Tenant(t, "members: ["+foreign+"]")
	for _, name := range []string{"own", "foreign"} {
		request := x.Ask(name, "")
		request.Is(v1alpha1.ReasonNameTaken)
		request.For.Space().IsAbsent()
	}
}

func TestTheAccountsOfARequestedNamespaceGetNothingElsewhereUntilItIsAdopted(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, offering)
	requested := x.Ask("tools", "").Ready().For
	member, account := accountOf(requested.NS)
	other := e.Tenant(t, "members: ["+member+"]").Warns(v1alpha1.WarningAccountWithheld, "a member requested")
	other.As(account).MayNot(look)

	x.Edit("namespaces: [{name: tools}]")
	invite(x, requested)
	other.HasNoWarning().As(account).May(deploy)
}

func TestAWithheldAccountGetsNothingInANewNamespace(t *testing.T) {
	e := fixture.Shared(t)
	ofSpec, ofTemplate := e.Tenant(t, ""), e.Tenant(t, "")
	specMember, specAccount := accountOf(ofSpec.NS)
	templateMember, templateAccount := accountOf(ofTemplate.NS)
	x := e.Tenant(t, "members: [{kind: Group, name: developers, role: developer}, "+specMember+"]\n"+
		"selfService: {maxNamespaces: 1, template: {members: ["+templateMember+"]}}")
	for _, lender := range []*fixture.Tenant{ofSpec, ofTemplate} {
		lender.Delete()
		lender.Goes()
		e.Tenant(t, "namespace: {name: "+lender.NS+"}")
	}

	x.Edit("namespaces: [{name: a}]").Ready()
	for _, in := range []*fixture.Tenant{x.Further("a"), x.Ask("b", "").Ready().For} {
		in.Developer().May(deploy)
		in.As(specAccount).MayNot(look)
		in.As(templateAccount).MayNot(look)
	}
}

func TestAPauseKeepsNobodyInADroppedNamespace(t *testing.T) {
	e := fixture.Shared(t)
	lender := e.Tenant(t, "")
	member, account := accountOf(lender.NS)
	x := e.Tenant(t, fixture.Developers+"\nnamespaces: [{name: a, members: ["+member+"]}]")
	a := x.Further("a")
	a.As(account).May(deploy)
	x.Pause()
	x.Edit("namespaces: null").Warns(v1alpha1.WarningNamespaceDropped, a.NS)
	a.As(account).MayNot(look)
	a.Developer().MayNot(look).In(x).May(deploy)
}
