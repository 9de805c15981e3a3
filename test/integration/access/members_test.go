package access

import (
	"fmt"
	"testing"
	"time"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestMembersGetTheirRolesAndFreezingLeavesEachItsReads(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, `
		clusterRoles: []
		permissions: {resources: [{resource: pods, level: admin}, {resource: secret, level: editor}, {resource: deployment, level: RU}]}
		members: [{kind: Group, name: "oidc:devs", role: developer}, {kind: User, name: "ops@example.com", role: admin},
		  {kind: ServiceAccount, name: app, role: tester}, {kind: ServiceAccount, name: ci, namespace: build, role: developer}]`)
	type expectation struct {
		fixture.Subject
		reads, never []string
	}
	subjects := []expectation{
		{x.User(), []string{"list pods", "get pods/log", "get secrets", "get deployments.apps"}, []string{"list services"}},
		{x.As("someone", "oidc:devs"), []string{"list pods", "list services"}, []string{"get secrets"}},
		{x.As("ops@example.com"), []string{"list pods", "get secrets", "list serviceaccounts"}, nil},
		{x.As("system:serviceaccount:" + x.NS + ":app"), []string{"list pods"}, []string{"get secrets", "create services"}},
		{x.As("system:serviceaccount:build:ci"), []string{"list pods"}, []string{"get secrets"}},
	}
	writes := []string{"create pods", "delete pods", "get pods/exec", "create pods/exec", "get pods/portforward"}
	x.As("system:serviceaccount:" + x.NS + ":ci").MayNot("list pods")

	for _, frozen := range []bool{false, true, false} {
		x.Edit(fmt.Sprintf("frozen: %t", frozen)).Ready()
		for _, s := range subjects {
			s.May(s.reads...).MayNot(s.never...).Answers(!frozen, writes)
			if frozen {
				s.MayNot(actions(allVerbs[3:], "secrets", "deployments.apps", "deployments.apps/scale", "serviceaccounts/token")...)
			}
		}
	}
}

func TestAMemberLosesAccessAtTheStatedTimeAcrossARestart(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	members := func(deadline time.Time) string {
		return fmt.Sprintf("members: [%s, %s, %s, {kind: User, name: regular, role: admin}]",
			fixture.Expiring("oncall", "admin", deadline), fixture.Expiring("regular", "admin", deadline), fixture.Expiring("former", "admin", time.Now().Add(-time.Hour)))
	}
	x := e.Tenant(t, members(fixture.Later()))
	x.As("oncall").May("get secrets")
	x.As("former").MayNot("get secrets")

	deadline := fixture.Soon()
	x.Edit(members(deadline)).Ready()
	e.RestartManager(t)
	x.As("oncall").LosesAccessAt(deadline, "get secrets")
	x.As("regular").May("get secrets")
}

func TestOrphaningEndsAccessThatNobodyWouldEndLater(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "deletionPolicy: Orphan\nmembers: [{kind: User, name: regular, role: admin}, "+fixture.Expiring("oncall", "admin", fixture.Later())+"]")
	x.As("oncall").May("get secrets")
	x.Delete()
	x.Goes()
	x.As("oncall").MayNot("get secrets")
	x.As("regular").May("get secrets")
}
