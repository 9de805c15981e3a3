package reach

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
)

func TestAChainOfAccountsEndsAtItsFirstExpiryAndSurvivesACycle(t *testing.T) {
	account := func(namespace string) rbacv1.Subject {
		return rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: "ci"}
	}
	ann, bob := rbacv1.Subject{Kind: rbacv1.UserKind, Name: "ann"}, rbacv1.Subject{Kind: rbacv1.UserKind, Name: "bob"}
	allOfC := rbacv1.Subject{Kind: rbacv1.GroupKind, Name: "system:serviceaccounts:c"}
	soon, late, never := time.Unix(1, 0), time.Unix(2, 0), time.Time{}
	actors := map[string][]Actor{
		"a":    {{ann, soon}, {account("b"), late}},
		"b":    {{account("a"), never}, {allOfC, never}, {account("home"), never}},
		"c":    {{ann, never}},
		"home": {{bob, never}},
	}
	in := func(namespace string) []Actor { return actors[namespace] }

	require.Equal(t, []Actor{{ann, late}, {account("b"), late}, {allOfC, late}, {account("home"), late}, {bob, late}}, Through(account("a"), never, in))
	require.Empty(t, Through(ann, never, in))
}
