package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
)

// What a tenant with one namespace may cost: its finalizer, its objects and its status, and an Event.
const (
	mostWrites = objectsPerNamespace + 2
	mostEvents = 1
)

// counter is a fleet whose manager is behind a proxy. That takes CPU, so nothing is timed with it.
type counter struct {
	*fleet
	proxy *harness.Proxy
}

// cost is the requests that the manager sent for something, refused ones too.
type cost struct {
	writes                 []harness.Request
	events, reads, samples int
}

// countWrites says what each thing costs, by verb and resource.
func (f *fleet) countWrites(ctx context.Context) (err error) {
	c := counter{fleet: f}
	if c.proxy, err = f.StartProxy(); err != nil {
		return err
	}
	defer c.proxy.Stop()
	f.manager.Kill()
	if f.manager, err = f.StartManager(ctx, c.proxy); err != nil {
		return err
	}
	defer f.manager.Kill()
	const samples = 10
	next, asking := f.size*profileShare, offering("counted", samples)
	adding := func(config func(int) *v1alpha1.UserConfig, variant int) func(int) error {
		return func(int) error {
			next += profileShare
			return f.add(ctx, config(next+variant))
		}
	}
	if err := errors.Join(f.add(ctx, asking), c.awaitRest(ctx)); err != nil {
		return err
	}
	single, err := c.count(ctx, "a tenant with one namespace", samples, adding(tenant, 0))
	if len(single.writes) > mostWrites*samples || single.events > mostEvents*samples {
		err = errors.Join(err, fmt.Errorf("a tenant with one namespace costs over %d writes or %d Event", mostWrites, mostEvents))
	}
	_, errTeam := c.count(ctx, "a team", samples, adding(team, 0))
	_, errBudget := c.count(ctx, "a team with a budget", samples, adding(team, withBudget))
	_, errRequest := c.count(ctx, "a request", samples, func(i int) error {
		_, err := f.ask(ctx, asking, fmt.Sprint("pr-", i))
		return err
	})
	return errors.Join(err, errTeam, errBudget, errRequest, c.changeOneNamespace(ctx, asking))
}

// changeOneNamespace edits an entry, and then has its binding repaired.
func (c counter) changeOneNamespace(ctx context.Context, config *v1alpha1.UserConfig) error {
	const edit = `[{"op": "add", "path": "/spec/namespaces/0/resourceQuota", "value": {"services": 3}},
		{"op": "add", "path": "/spec/namespaces/0/members", "value": [{"kind": "User", "name": "guest", "role": "admin"}]}]`
	namespace := config.NamespaceOf(&config.Spec.Namespaces[0])
	edited, errEdited := c.count(ctx, "an edit of one entry", 1, func(int) error {
		return errors.Join(c.Client.Patch(ctx, config, client.RawPatch(types.JSONPatchType, []byte(edit))), c.awaitRollout(ctx, config.Name))
	})
	repaired, errRepaired := c.count(ctx, "drift in one namespace", 1, func(int) error {
		binding := &rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: adminBinding}}
		return errors.Join(c.Client.Delete(ctx, binding), await(ctx, "the repair", func(ctx context.Context) (bool, error) {
			err := c.Client.Get(ctx, client.ObjectKeyFromObject(binding), binding)
			return err == nil, client.IgnoreNotFound(err)
		}))
	})
	elsewhere := slices.DeleteFunc(slices.Concat(edited.writes, repaired.writes), func(write harness.Request) bool {
		// What has the tenant's name is its UserConfig, or its entry in the directory.
		return write.Namespace == namespace || write.Name == config.Name
	})
	row("writes to other namespaces for these two", "%d", len(elsewhere))
	if len(elsewhere) > 0 {
		return fmt.Errorf("a change in %s wrote elsewhere: %v", namespace, elsewhere)
	}
	return errors.Join(errEdited, errRepaired)
}

func (c counter) sent() []harness.Request {
	return c.proxy.Requests(func(r harness.Request) bool { return r.IsResourceRequest && r.Verb != "watch" })
}

// count does something that often, one after another, and prints what it costs each time.
func (c counter) count(ctx context.Context, what string, samples int, do func(int) error) (cost, error) {
	spent, before := cost{samples: samples}, len(c.sent())
	for i := range samples {
		if err := do(i); err != nil {
			return spent, fmt.Errorf("%s: %w", what, err)
		}
	}
	err := c.awaitRest(ctx)
	for _, request := range c.sent()[before:] {
		switch {
		case request.IsWrite():
			spent.writes = append(spent.writes, request)
		case request.Resource == "events":
			spent.events++
		default:
			spent.reads++
		}
	}
	row(what, "%s", spent)
	return spent, err
}

// awaitRest also waits for Events and for passes that are put off, which no queue's depth shows.
func (c counter) awaitRest(ctx context.Context) error {
	last := -1
	return wait.PollUntilContextTimeout(ctx, time.Second, 5*time.Minute, true, func(ctx context.Context) (bool, error) {
		err, before := c.awaitIdle(ctx, c.size), last
		last = len(c.sent())
		return last == before, err
	})
}

func (c cost) String() string {
	mean := func(total int) float64 { return float64(total) / float64(c.samples) }
	byKind := map[string]int{}
	for _, write := range c.writes {
		byKind[write.Verb+" "+path.Join(write.Resource, write.Subresource)]++
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%.1f writes, %.1f Events, %.1f reads", mean(len(c.writes)), mean(c.events), mean(c.reads))
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		fmt.Fprintf(&text, "\n      %-38s %.1f", kind, mean(byKind[kind]))
	}
	return text.String()
}
