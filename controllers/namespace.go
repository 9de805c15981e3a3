package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/render/template"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/sleep"
	"github.com/zoperator/zoperator/internal/snapshot"
	"github.com/zoperator/zoperator/internal/status"
)

// errNeedsPart says that a namespace cannot go on without its tenant's pass.
var errNeedsPart = errors.New("the tenant's pass has yet to decide")

// namespaceResult is what is kept of a pass over one namespace, once its objects have been let go of.
type namespaceResult struct {
	followUp
	status.Report
	// tenant and spec are those of the inputs that it went by.
	tenant types.UID
	spec   string
	// cleanedUp is true once the finalizer may be removed.
	cleanedUp bool
	departure []status.Event
}

// reconcileNamespace takes one namespace through the stages. It returns an error if that leaves no report to be believed.
func (r *UserConfigReconciler) reconcileNamespace(ctx context.Context, key reconcile.Request, task *task, from source) (_ namespaceResult, err error) {
	defer logPanic(ctx, &err)
	in, outline, err := r.loadNamespace(ctx, key, task, from)
	if err != nil {
		return namespaceResult{}, err
	}
	ns := outline.InFull(in.Input)
	if ns.IsHome() && task.result != nil && task.result.tenant == in.Config.UID {
		ns.Known = task.result.Resources // The status may be yet to say so.
	}
	work := r.passOver(in, ns)
	work.WillRetry = r.retries.NumRequeues(key) < retriesBeforeError
	sources, unread := r.sources(ctx, work, ns)
	desired := render.Namespace(ns, sources)
	observed := work.Observe(ctx, ns, desired)
	steps := diff.Steps(ns, desired, observed)
	(&freshness{tenant: in.fresh, pass: work, ns: ns, manyWaiting: r.manyWaiting, confirmed: in.confirmed, seen: in.confirmed}).guard(ctx)
	results, cleanedUp := work.Run(ctx, steps, observed)
	pass := status.Pass{Home: ns, Desired: desired, Observed: observed, Results: results, Closure: work.Closure, Trouble: unread, WillRetry: work.WillRetry}
	return r.reportNamespace(in, work, pass, sources, cleanedUp)
}

// loadNamespace takes the tenant's assignment, unless that has proved stale. Otherwise it loads the namespace alone, and goes by its part.
func (r *UserConfigReconciler) loadNamespace(ctx context.Context, key reconcile.Request, task *task, from source) (inputs, *resolve.Namespace, error) {
	if assigned := task.assignment; assigned != nil && !from.server {
		return assigned.in, assigned.ns, nil
	}
	in, err := r.load(ctx, key.Name, from, func(b snapshot.Builder, config *v1alpha1.UserConfig) (resolve.Input, error) {
		return b.Within(config, key.Namespace)
	})
	if err != nil || in.Config == nil {
		return in, nil, errNeedsPart
	}
	in = r.share(in)
	ns, agrees := resolve.Within(in.Input, key.Namespace, *task.part)
	if !agrees || in.spec != task.spec {
		return in, nil, errNeedsPart
	}
	// The quota's status is the tenant's business: a share may wait for it, and status.budget sums it up.
	if part := ns.Part(); part.Counted != task.part.Counted {
		r.queue.add(key.Name, priorityNormal, 0)
	} else if part.Used != task.part.Used {
		r.queue.add(key.Name, priorityNormal, max(time.Until(useDue(&in.Config.Status)), 0))
	}
	in.audit = task.audit
	return in, &ns, nil
}

// reportNamespace announces the writes of a pass, and sums it up.
func (r *UserConfigReconciler) reportNamespace(in inputs, work *cluster.Pass, pass status.Pass, sources render.Sources, cleanedUp bool) (namespaceResult, error) {
	ns, results, unread := pass.Home, pass.Results, pass.Trouble
	if r.uptime.notice(ns); ns.Spec.Sleep.Scheduled() || sleep.On(ns.Live).Marked {
		r.sleepQueue.add(ns.Name, priorityBackground, 0)
	}
	seen := lastPass{spec: summarize(in, ns), team: summarizeTeam(ns), renderings: renderingsOf(pass.Desired), applied: digestsOf(pass.Desired), copied: sources.Copies}
	last := r.remembered.lastPass(in.Config, ns.Name)
	pass.Unchanged, pass.AccessWasInPlace = last.equal(seen), last.accessInPlace
	in.audit.record(pass)
	r.announce(in.Config, pass.Writes())
	if !work.Uncached && anyStale(results) {
		return namespaceResult{}, cluster.ErrStale
	}
	seen.accessInPlace = pass.AccessInPlace()
	r.remembered.with(in.Config.Name, ns.Name, func(known *namespaceMemory) {
		known.last = seen
		known.survey.note(&ns)
	})
	r.cluster.Await(awaiter(in.Config.Name, ns.Name), work)

	// What could not be read may hold something that must be put back.
	done := namespaceResult{Report: pass.Report(), tenant: in.Config.UID, spec: in.spec, cleanedUp: cleanedUp && unread == nil}
	done.followUp = followUp{failures: errors.Join(unread, failuresIn(results)), recheck: work.Recheck() || diff.LeavesFormerOwner(ns), soon: slices.ContainsFunc(results, awaitsPolicy)}
	done.retry = done.failures != nil || len(pass.Observed.Pods) > 0 || slices.ContainsFunc(results, mayHealUnseen)
	if !ns.IsHome() {
		// The report is kept, and the status lists none of these.
		done.Resources = slices.Clone(slices.DeleteFunc(done.Resources, func(resource v1alpha1.ResourceStatus) bool { return resource.Status == v1alpha1.Success }))
	}
	if !ns.IsHome() && done.failures != nil {
		done.failures = fmt.Errorf("in the namespace %s: %w", ns.Name, done.failures)
	}
	if !ns.Staying() {
		done.departure = pass.Departure()
	}
	return done, nil
}

// manyWaiting reports whether so many tenants wait that listing all costs less than reading each.
func (r *UserConfigReconciler) manyWaiting() bool {
	const fewest = 32
	waiting := r.queue.waiting()
	return waiting >= fewest && waiting >= r.remembered.tenants()/3
}

func awaiter(tenant, namespace string) string { return tenant + "/" + namespace }

// sources reads the add-ons, the templates and the sources of copies. One that cannot be read counts as missing.
func (r *UserConfigReconciler) sources(ctx context.Context, pass *cluster.Pass, ns resolve.Namespace) (sources render.Sources, unread error) {
	sources = render.Sources{Addons: map[string]*v1alpha1.TenantAddon{}, Renderings: &r.renderings, ExternalSecretHosts: r.options.ExternalSecretHosts}
	if !ns.Mode.Compared() {
		return sources, nil
	}
	for _, entry := range ns.Spec.Addons {
		source, err := pass.Addon(ctx, string(entry.Name))
		if sources.Addons[string(entry.Name)] = source; err != nil {
			unread = fmt.Errorf("reading the TenantAddon %s: %w", entry.Name, err)
		}
	}
	for _, entry := range ns.Spec.Templates {
		if sources.Templates == nil {
			sources.Templates = map[string]*template.Template{}
			sources.OwnerOf = func(namespace string) (string, bool) { return pass.OwnerOf(ns.Config.Name, namespace) }
		}
		source, err := pass.Template(ctx, string(entry.Name))
		if sources.Templates[string(entry.Name)] = r.templates.Get(string(entry.Name), source); err != nil {
			unread = fmt.Errorf("reading the TenantTemplate %s: %w", entry.Name, err)
		}
	}
	for _, declared := range ns.Spec.Copies {
		if sources.Copies == nil {
			sources.Copies = map[render.Source]render.Shareable{}
		}
		source := render.SourceOf(declared)
		shared, err := pass.Source(ctx, source)
		if sources.Copies[source] = shared; err != nil {
			unread = fmt.Errorf("reading the %s: %w", source, err)
		}
	}
	return sources, unread
}
