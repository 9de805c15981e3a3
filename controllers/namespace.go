package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/status"
)

// namespaceResult is what is kept of the work in one namespace, once its objects have been let go of.
type namespaceResult struct {
	followUp
	status.Report
	// generation is that of the UserConfig that it went by.
	generation int64
	// stale says that the caches misled it, so that the report is not to be believed.
	stale bool
	// cleanedUp is true once the finalizer may be removed.
	cleanedUp bool
	departure []status.Event
}

// reconcileNamespace takes one namespace through the stages: render, observe, diff, apply.
func (r *UserConfigReconciler) reconcileNamespace(ctx context.Context, in inputs, ns resolve.Namespace, tenant *tenantFreshness) namespaceResult {
	work := r.passOver(in, ns)
	work.WillRetry = in.reads.WillRetry
	r.uptime.notice(ns)
	sources, unread := r.sources(ctx, work, ns)
	desired := render.Namespace(ns, sources)
	observed := work.Observe(ctx, ns, desired)
	steps := diff.Steps(ns, desired, observed)
	(&freshness{tenant: tenant, pass: work, ns: ns, manyWaiting: r.manyWaiting, confirmed: in.confirmed, seen: in.confirmed}).guard(ctx)
	results, cleanedUp := work.Run(ctx, steps, observed)

	seen := lastPass{spec: summarize(in, ns), team: summarizeTeam(ns), renderings: renderingsOf(desired), copied: sources.Copies}
	last := r.remembered.lastPass(in.Config, ns.Name)
	pass := status.Pass{
		Home: ns, Desired: desired, Observed: observed, Results: results, Closure: work.Closure, Trouble: unread, WillRetry: work.WillRetry,
		Unchanged: last.equal(seen), AccessWasInPlace: last.accessInPlace,
	}
	in.audit.record(pass)
	r.announce(in.Config, pass.Writes())
	if !work.Uncached && anyStale(results) {
		return namespaceResult{stale: true}
	}
	seen.accessInPlace = pass.AccessInPlace()
	r.remembered.with(in.Config.Name, ns.Name, func(known *namespaceMemory) { known.last = seen })
	r.cluster.Await(awaiter(in.Config.Name, ns.Name), work)

	// What could not be read may hold something that must be put back.
	done := namespaceResult{Report: pass.Report(), generation: in.Config.Generation, cleanedUp: cleanedUp && unread == nil}
	done.followUp = followUp{failures: errors.Join(unread, failuresIn(results)), recheck: work.Recheck() || diff.LeavesFormerOwner(ns), soon: slices.ContainsFunc(results, awaitsPolicy)}
	done.retry = done.failures != nil || len(observed.Pods) > 0 || slices.ContainsFunc(results, mayHealUnseen)
	if !ns.IsHome() && done.failures != nil {
		done.failures = fmt.Errorf("in the namespace %s: %w", ns.Name, done.failures)
	}
	if !ns.Staying() {
		done.departure = pass.Departure()
	}
	return done
}

// manyWaiting reports whether so many tenants wait that listing all costs less than reading each.
func (r *UserConfigReconciler) manyWaiting() bool {
	const fewest = 32
	waiting := r.queue.waiting()
	return waiting >= fewest && waiting >= r.remembered.tenants()/3
}

func awaiter(tenant, namespace string) string { return tenant + "/" + namespace }

// sources reads the add-ons and the sources of copies. One that cannot be read counts as missing.
func (r *UserConfigReconciler) sources(ctx context.Context, pass *cluster.Pass, ns resolve.Namespace) (sources render.Sources, unread error) {
	sources = render.Sources{Addons: map[string]*v1alpha1.TenantAddon{}, Renderings: &r.renderings, ExternalSecretHosts: r.options.ExternalSecretHosts}
	if !ns.Mode.Compared() {
		return sources, nil
	}
	for _, entry := range ns.Config.Spec.Addons {
		source, err := pass.Addon(ctx, string(entry.Name))
		if sources.Addons[string(entry.Name)] = source; err != nil {
			unread = fmt.Errorf("reading the TenantAddon %s: %w", entry.Name, err)
		}
	}
	for _, declared := range ns.Config.Spec.Copies {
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
