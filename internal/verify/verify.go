// Package verify tries a live tenant's isolation, by access reviews and dry runs. It creates nothing.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/hosts"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/snapshot"
	"github.com/zoperator/zoperator/internal/survey"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Result is how a check came out.
type Result string

// The results. A check that could not be made fails.
const (
	Pass Result = "pass"
	Fail Result = "fail"
	// NotDeclared is for a limit that a spec may add, and Excepted for a protection that the spec turns off.
	NotDeclared Result = "not declared"
	Excepted    Result = "excepted"
)

// Check is one protection, and what was seen of it.
type Check struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	Detail string `json:"detail,omitempty"`
	// Namespace is empty for a check of home, or of the tenant as a whole.
	Namespace string `json:"namespace,omitempty"`
}

func passed(name, detail string) Check { return Check{Name: name, Result: Pass, Detail: detail} }

func failed(name, detail string) Check { return Check{Name: name, Result: Fail, Detail: detail} }

// Report is all that was tried of one tenant.
type Report struct {
	Tenant    string  `json:"tenant"`
	Namespace string  `json:"namespace"`
	Checks    []Check `json:"checks"`
	// Scope says what a pass does not show.
	Scope string `json:"scope"`
}

const scope = "No packet was sent: this shows what the API server allows, not that the network plugin enforces NetworkPolicies."

// sitesAtOnce hides the round trips, of which a namespace takes some fifty in a row.
const sitesAtOnce = 16

// trial is what the checks share. They only read it.
type trial struct {
	defaultClasses []admissionpolicy.DefaultClass
	config         *rest.Config
	api            client.Client
	world          plan.World
	snapshots      snapshot.Builder
	tenant         resolve.Tenant
	// own has the names of the namespaces that the tenant holds.
	own      map[string]bool
	bindings []rbacv1.RoleBinding
	// subjects has those of all these namespaces.
	subjects []subject
	// usernamePrefix is the manager's.
	usernamePrefix string
	// surveys and hosts are by namespace.
	surveys             map[string]admissionpolicy.Survey
	hosts               map[string]hosts.Findings
	surveyErr, hostsErr error
	// hostsIntact says that the admission policy of the host names is as this version writes it.
	hostsIntact bool
}

// Run returns an error only if the tenant cannot be read, or has no namespace to try.
func Run(ctx context.Context, config *rest.Config, name string) (Report, error) {
	t, err := prepare(ctx, config, name)
	if err != nil {
		return Report{}, err
	}
	sites, err := t.findSites(ctx)
	if err != nil {
		return Report{}, err
	}
	home := sites[0]
	parts := []func() []Check{
		func() []Check { return []Check{home.undeclaredAccess(), t.otherTenants(ctx)} },
		func() []Check { return []Check{t.cluster(ctx)} },
		func() []Check {
			checks := home.guardrails(ctx)
			if t.tenant.Budget != nil {
				checks = append(checks, t.budget())
			}
			return append(checks, t.gitOps(ctx, sites)...)
		},
	}
	for _, further := range sites[1:] {
		parts = append(parts, func() []Check {
			checks := further.checks(ctx)
			for i := range checks {
				checks[i].Namespace = further.ns.Name
			}
			return checks
		})
	}
	checks := make([][]Check, len(parts))
	err = parallel.Each(len(parts), sitesAtOnce, func(i int) error { checks[i] = parts[i](); return nil })
	return Report{Tenant: name, Namespace: home.ns.Name, Checks: slices.Concat(checks...), Scope: scope}, err
}

func prepare(ctx context.Context, config *rest.Config, name string) (_ *trial, err error) {
	t := &trial{config: rest.CopyConfig(config)}
	t.config.WarningHandler = rest.NoWarnings{} // A probe draws them on purpose.
	if t.api, err = cluster.NewClient(t.config); err != nil {
		return nil, err
	}
	tenant := &v1alpha1.UserConfig{}
	if err := t.api.Get(ctx, client.ObjectKey{Name: name}, tenant); apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("%w; verify needs a platform admin's rights", err)
	} else if err != nil {
		return nil, err
	}
	// Bindings come first, so that the tenant and the namespace of one that is new are known too.
	var bindings rbacv1.RoleBindingList
	if err := t.api.List(ctx, &bindings); err != nil {
		return nil, err
	}
	t.bindings = bindings.Items
	if t.world, err = plan.ReadWorld(ctx, t.api); err != nil {
		return nil, err
	}
	if err := t.findUsernamePrefix(ctx); err != nil {
		return nil, err
	}
	if len(tenant.Spec.Budget) > 0 {
		if err := t.world.ReadQuotas(ctx, t.api); err != nil {
			return nil, err
		}
	}
	t.snapshots = snapshot.Builder{
		Source: t.world.Listed(), UsernamePrefix: t.usernamePrefix, OperatorNamespace: tenancy.DefaultOperatorNamespace, Eventual: true, Now: time.Now(),
	}
	in, err := t.snapshots.Tenant(tenant)
	if err != nil {
		return nil, err
	}
	t.tenant = resolve.Config(in)
	switch home := t.tenant.Home; {
	case home.Live == nil || !home.Claim.Held() || !home.Mode.Compared():
		return nil, fmt.Errorf("%s has no namespace in use; see zoperator status %[1]s", name)
	case home.Mode.LacksSpec():
		return nil, fmt.Errorf("what %s declares is not known in full; see zoperator status %[1]s", name)
	}
	t.own = map[string]bool{}
	for _, ns := range t.tenant.Namespaces() {
		t.own[ns.Name] = ns.Claim.Held()
	}
	t.surveys, t.surveyErr = survey.Read(ctx, t.api, slices.Collect(maps.Keys(t.own)))
	t.readHosts(ctx)
	// Whoever could verify without these rights still can. The status has the same finding.
	if t.defaultClasses, err = survey.ReadDefaultClasses(ctx, t.api); err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	return t, nil
}

// findUsernamePrefix passes over tenants' namespaces, where anyone can make an account of the manager's name.
func (t *trial) findUsernamePrefix(ctx context.Context) error {
	var accounts corev1.ServiceAccountList
	err := t.api.List(ctx, &accounts, client.MatchingFields{"metadata.name": tenancy.ManagerAccount})
	for _, account := range accounts.Items {
		if tenancy.Read(t.world.Namespaces[account.Namespace]).Owner == "" {
			t.usernamePrefix = cmp.Or(t.usernamePrefix, account.Annotations[v1alpha1.AnnotationUsernamePrefix])
		}
	}
	return err
}

func isOurs(binding *rbacv1.RoleBinding) bool {
	return object.RoleBinding.Marked(binding) && render.IsAccess(object.Ref{Kind: object.RoleBinding, Name: binding.Name})
}

// judged fails a check that has findings, or that could not be made.
func judged(name string, findings []string, err error, ifSound string) Check {
	const mostShown = 3
	switch {
	case len(findings) > mostShown:
		return failed(name, fmt.Sprintf("%s; and %d more", strings.Join(findings[:mostShown], "; "), len(findings)-mostShown))
	case len(findings) > 0:
		return failed(name, strings.Join(findings, "; "))
	case err != nil:
		return failed(name, "could not be checked: "+err.Error())
	default:
		return passed(name, ifSound)
	}
}
