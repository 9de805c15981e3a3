package status

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

const someUID = "00000000-0000-0000-0000-000000000000"

// passIn has a namespace, a quota and a binding, whose health is as given or else good.
func passIn(mode resolve.Mode, health ...object.Health) Pass {
	pass := Pass{Home: resolve.Namespace{
		Name: "a", Mode: mode, Live: &corev1.Namespace{}, Claim: tenancy.Claim{Verdict: tenancy.Keep, Origin: v1alpha1.OriginCreated},
		Config: &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{UID: someUID}}, Spec: &v1alpha1.UserConfigSpec{},
	}}
	health = append(health, object.Healthy, object.Healthy, object.Healthy)
	for i, kind := range []*object.Kind{object.RoleBinding, object.ResourceQuota, object.Namespace} {
		pass.Results = append(pass.Results, diff.Result{Ref: object.Ref{Kind: kind, Name: "a"}, Health: health[i], UID: someUID})
	}
	return pass
}

func TestWhatTheStatusSaysOfAPass(t *testing.T) {
	waiting, failed := object.Waiting("later"), object.Failed(v1alpha1.ReasonRequestFailed, "no")
	troubled := func(willRetry bool) Pass {
		pass := passIn(resolve.Active)
		pass.Trouble, pass.WillRetry = errors.New("reading"), willRetry
		return pass
	}
	for want, pass := range map[string]Pass{
		"Active ResourcesCreated Every object":                   passIn(resolve.Active),
		"Active ResourcesCreated Every object is in place":       passIn(resolve.Paused),
		"Pending Progressing ResourceQuota/a: later (and 1 more": passIn(resolve.Active, waiting, waiting),
		"Error RequestFailed RoleBinding/a: no":                  passIn(resolve.Active, failed, waiting),
		"Pending Paused RoleBinding/a: later":                    passIn(resolve.Paused, waiting),
		"Pending Progressing The tenant is being deleted":        passIn(resolve.Undecided),
		"Pending Progressing will try again":                     troubled(true),
		"Error RequestFailed requests keep failing":              troubled(false),
	} {
		status := pass.Status()
		ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
		require.Contains(t, strings.Join([]string{string(status.State), ready.Reason, ready.Message}, " "), want)
	}
}

func TestTheLeastFormOfAFailureFitsWhereTheSmallestReadyStatusDid(t *testing.T) {
	size := func(status *v1alpha1.UserConfigStatus) int {
		encoded, err := json.Marshal(status)
		require.NoError(t, err)
		return len(encoded)
	}
	ready := passIn(resolve.Active)
	ready.Results = ready.Results[1:]
	failing := passIn(resolve.Active, object.Failed(v1alpha1.ReasonRequestFailed, "%s", strings.Repeat("no ", 1000)))
	failing.Home.Config.Status = *ready.Status()
	var sizes []int
	for form := range Forms(failing.Status()) {
		require.Equal(t, v1alpha1.StateError, form.State)
		require.Equal(t, len(sizes) > 0, Truncated(form))
		sizes = append(sizes, size(form))
	}
	require.IsDecreasing(t, sizes)
	require.LessOrEqual(t, sizes[len(sizes)-1], size(ready.Status()))
}

// Status returns the status of a tenant that has this namespace alone.
func (p Pass) Status() *v1alpha1.UserConfigStatus {
	return Team{Config: p.Home.Config, Tenant: resolve.Tenant{Home: p.Home}, Reports: []Report{p.Report()}}.Status()
}
