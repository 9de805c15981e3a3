package controllers

import (
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// readsAtOnce bounds the requests that one tenant's load has under way.
const readsAtOnce = 8

func (i installation) withTeam(ctx context.Context, in inputs, hinted []string) (inputs, error) {
	// Before the reads, or a write that ends in between would be in neither.
	in.Team.Busy = i.serving.busy(in.Config.Name)
	in.Team.Confirmed = in.from.server
	if err := i.addNamespaces(ctx, &in, slices.Concat(i.cluster.FurtherNamespaces(in.Config), hinted, slices.Collect(maps.Keys(in.Team.Busy)))); err != nil {
		return in, err
	}
	if err := i.addRequests(ctx, &in); err != nil {
		return in, err
	}
	if in.Config.DeletionTimestamp != nil || len(in.Team.Namespaces) > 0 {
		i.addWaiters(&in, append(slices.Collect(maps.Keys(in.Team.Namespaces)), in.Config.NamespaceName()))
	}
	return in, i.addQuotas(ctx, &in)
}

// readEach leaves out the names for which there is nothing.
func readEach[T any](names []string, read func(name string) (*T, error)) (map[string]*T, error) {
	var group errgroup.Group
	group.SetLimit(readsAtOnce)
	items := make([]*T, len(names))
	for index, name := range names {
		group.Go(func() (err error) {
			items[index], err = read(name)
			return err
		})
	}
	err := group.Wait()
	found := make(map[string]*T, len(names))
	for index, item := range items {
		if item != nil {
			found[names[index]] = item
		}
	}
	return found, err
}

func (i installation) addNamespaces(ctx context.Context, in *inputs, names []string) error {
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == in.Config.NamespaceName() || in.Team.Namespaces[name] != nil })
	if len(names) == 0 {
		return nil
	}
	found, err := readEach(names, func(name string) (*corev1.Namespace, error) {
		namespace, err := i.namespace(ctx, name, in.from)
		// A namespace gives up its place in the status only on the API server's word.
		had := func(listed v1alpha1.NamespaceStatus) bool {
			return listed.Namespace == name && (listed.UID != "" || listed.Requested)
		}
		if namespace == nil && !in.from.server && slices.ContainsFunc(in.Config.Status.Namespaces, had) {
			return i.namespace(ctx, name, fromServer)
		}
		return namespace, err
	})
	if err != nil {
		return err
	}
	var formerOwners []string
	for _, namespace := range found {
		if owner := tenancy.Read(namespace).Owner; owner != "" && owner != in.Config.Name && namespace.Annotations[v1alpha1.AnnotationAdopt] == in.Config.Name {
			formerOwners = append(formerOwners, owner)
		}
	}
	owners, err := readEach(formerOwners, func(name string) (*v1alpha1.UserConfig, error) { return i.cluster.ReadTenant(ctx, name) })
	maps.Copy(found, in.Team.Namespaces)
	maps.Copy(owners, in.Team.FormerOwners)
	in.Team.Namespaces, in.Team.FormerOwners = found, owners
	return err
}

// addRequests leaves the requests unknown if they cannot be read, so that the rest of the tenant is served.
func (i installation) addRequests(ctx context.Context, in *inputs) error {
	var accepted []string
	for _, listed := range in.Config.Status.Namespaces {
		if listed.Requested {
			accepted = append(accepted, listed.Name)
		}
	}
	var names []string
	for name, namespace := range in.Team.Namespaces {
		if record := tenancy.Read(namespace); record.Request != nil && record.Owner == in.Config.Name {
			accepted, names = append(accepted, record.Entry.Name), append(names, name)
		}
	}
	if in.Config.Spec.SelfService == nil && len(accepted) == 0 && !i.tookRequests(in.Config.NamespaceName()) {
		return nil
	}
	in.Team.Trusted = map[string]bool{}
	i.addClaims(in, names)
	if !in.Claim.Held() {
		in.Team.Requests = &resolve.Requests{} // What is in someone else's namespace asks nothing of this tenant.
		return nil
	}
	requests, err := in.reads.Requests(ctx, accepted)
	if err == nil && in.from.server {
		err = i.confirmHome(ctx, in.Namespace)
	}
	if errors.Is(err, cluster.ErrStale) {
		return err
	} else if err != nil {
		if !i.mayBeGoing(in.Config) {
			in.trouble = err
		}
		return nil
	}
	in.Team.Requests, names = requests, make([]string, len(requests.Items))
	for index, request := range requests.Items {
		names[index] = in.Config.DerivedNamespace(request.Name)
	}
	i.addClaims(in, names)
	return i.addNamespaces(ctx, in, names)
}

// tookRequests reports whether a home had selfService, so that its waiting requests learn that it is off.
func (i installation) tookRequests(home string) bool {
	if quota, found := i.cluster.Cached(object.ResourceQuota, home, render.GuardrailName).(*corev1.ResourceQuota); found {
		if _, capped := quota.Spec.Hard[resolve.RequestQuotaKey]; capped {
			return true
		}
	}
	return i.cluster.FollowsRequestsIn(home)
}

// addClaims adds what else in the cluster counts on those requested names.
func (i installation) addClaims(in *inputs, names []string) {
	if len(names) == 0 {
		return
	}
	i.addWaiters(in, names)
	other, trusted := func(tenant string) bool { return tenant != in.Config.Name }, resolve.AccountNamespaces(in.Input)
	for _, name := range names {
		in.Team.Trusted[name] = slices.Contains(trusted, name) || !i.fromOutside && slices.ContainsFunc(i.dependents.on(name), other)
	}
}

// addWaiters adds which of those namespaces another tenant declares.
func (i installation) addWaiters(in *inputs, names []string) {
	for _, name := range names {
		if slices.ContainsFunc(i.cluster.Declarers(name), func(tenant string) bool { return tenant != in.Config.Name }) {
			if in.Team.DeclaredElsewhere == nil {
				in.Team.DeclaredElsewhere = map[string]bool{}
			}
			in.Team.DeclaredElsewhere[name] = true
		}
	}
}

// unusedAmong looks into namespaces that are about to get the default grace period.
func (i installation) unusedAmong(ctx context.Context, namespaces []*resolve.Namespace) map[string]bool {
	byName := map[string]*resolve.Namespace{}
	for _, ns := range namespaces {
		byName[ns.Name] = ns
	}
	looked, _ := readEach(slices.Collect(maps.Keys(byName)), func(name string) (*bool, error) {
		return new(i.cluster.Unused(ctx, name, byName[name].Previous.Inventory)), nil
	})
	unused := map[string]bool{}
	for name, is := range looked {
		unused[name] = *is
	}
	return unused
}

// confirmHome shows that home stood as it was loaded while its requests were listed.
func (i installation) confirmHome(ctx context.Context, loaded *corev1.Namespace) error {
	present, err := i.cluster.ReadNamespace(ctx, loaded.Name)
	if err == nil && (present == nil || present.UID != loaded.UID || !present.DeletionTimestamp.Equal(loaded.DeletionTimestamp)) {
		return cluster.ErrStale
	}
	return err
}

func (i installation) addQuotas(ctx context.Context, in *inputs) (err error) {
	if len(in.Config.Spec.Budget) == 0 {
		return nil
	}
	names := slices.Collect(maps.Keys(in.Team.Namespaces))
	if in.Namespace != nil {
		names = append(names, in.Namespace.Name)
	}
	in.Team.Quotas, err = readEach(names, func(name string) (*corev1.ResourceQuota, error) {
		obj, err := i.cluster.Cached(object.ResourceQuota, name, render.GuardrailName), error(nil)
		if obj == nil || in.from.server {
			obj, err = i.cluster.Read(ctx, object.ResourceQuota, name, render.GuardrailName)
		}
		quota, _ := obj.(*corev1.ResourceQuota)
		return quota, err
	})
	return err
}
