package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/admissionpolicy"
)

const (
	heldNames        = 10_000
	mostRouteMS      = 1
	longestUntilHeld = 3 * time.Second
)

func route(namespace, name string, hosts ...string) *networkingv1.Ingress {
	ingress := &networkingv1.Ingress{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	for _, host := range hosts {
		ingress.Spec.Rules = append(ingress.Spec.Rules, networkingv1.IngressRule{Host: host})
	}
	return ingress
}

func namespaceOf(i int) string { return plainTenant(i).NamespaceName() }

// measureHosts spreads the names evenly over the fleet, and then lets one tenant make as many routes again.
func (f *fleet) measureHosts(ctx context.Context) (missed error) {
	fmt.Printf("\nHost names, among %d tenants\n", f.size)
	for _, count := range []int{0, heldNames} {
		host := func(i int) string { return fmt.Sprintf("app%d.%s.example.com", i/f.size, plainTenant(i%f.size).Name) }
		err := inParallel(ctx, count, func(ctx context.Context, i int) error {
			return f.Client.Create(ctx, route(namespaceOf(i%f.size), fmt.Sprint("app", i), host(i)))
		})
		if err := errors.Join(err, f.awaitHeld(ctx, count)); err != nil {
			return err
		}
		without, with, err := f.admit(ctx, admissionSamples, func(sample int) client.Object {
			return route([]string{outside, namespaceOf(0)}[sample], "web", "www.example.org")
		})
		if err != nil {
			return err
		}
		row(fmt.Sprint("a route's admission, ", count, " names held"), "%.2f ms outside tenants, %.2f ms inside: %.2f ms more", without, with, with-without)
		if with-without > mostRouteMS {
			missed = fmt.Errorf("a route's admission takes over %d ms more", mostRouteMS)
		}
	}
	return errors.Join(missed, f.measureNewNames(ctx, "a new name is held after", 1), f.measureFlood(ctx))
}

// awaitHeld returns once the policy has the names, and the API server and the manager have had a moment to come to rest.
func (f *fleet) awaitHeld(ctx context.Context, count int) error {
	err := wait.PollUntilContextTimeout(ctx, time.Second, 5*time.Minute, true, func(ctx context.Context) (bool, error) {
		stored, err := f.hostsPolicy(ctx)
		return len(admissionpolicy.HostTableOf(stored)) >= count, err
	})
	time.Sleep(5 * time.Second)
	return err
}

func (f *fleet) hostsPolicy(ctx context.Context) (*admissionv1.ValidatingAdmissionPolicy, error) {
	stored := &admissionv1.ValidatingAdmissionPolicy{}
	return stored, f.Client.Get(ctx, client.ObjectKey{Name: admissionpolicy.HostsName}, stored)
}

// measureNewNames times, in tenants from the first on, from a route's creation until another tenant is refused its name.
func (f *fleet) measureNewNames(ctx context.Context, measure string, first int) error {
	const samples = 15
	var seconds []float64
	for i := first; i < first+samples; i++ {
		// So that the samples do not fall in step with the API server, which loads policies once a second.
		time.Sleep(rand.N(time.Second))
		host, start := fmt.Sprintf("new%d.example.org", i), time.Now()
		err := f.Client.Create(ctx, route(namespaceOf(i), "new", host))
		if err == nil {
			err = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
				answer := f.Client.Create(ctx, route(namespaceOf(0), "twin", host), client.DryRunAll)
				return answer != nil && strings.Contains(answer.Error(), admissionpolicy.HostsRefusal), nil
			})
		}
		if err != nil {
			return err
		}
		seconds = append(seconds, time.Since(start).Seconds())
	}
	row(measure, "%.1f s at the median, %.1f s at worst of %d", quantile(seconds, 0.5), quantile(seconds, 1), samples)
	if quantile(seconds, 1) > longestUntilHeld.Seconds() {
		return fmt.Errorf("%s more than %s", measure, longestUntilHeld)
	}
	return nil
}

// measureFlood has one tenant make routes with the longest names, and then change them without pause.
func (f *fleet) measureFlood(ctx context.Context) error {
	namespace, padding := namespaceOf(f.size-1), strings.Repeat("."+strings.Repeat("a", 58), 4)
	flooding := func(i, edition int) *networkingv1.Ingress {
		var hosts []string
		for k := range 10 {
			hosts = append(hosts, fmt.Sprintf("%x-%x-%x%s", edition, i, k, padding))
		}
		return route(namespace, fmt.Sprint("flood", i), hosts...)
	}
	if err := inParallel(ctx, heldNames, func(ctx context.Context, i int) error { return f.Client.Create(ctx, flooding(i, 0)) }); err != nil {
		return err
	}
	changing, stop := context.WithCancel(ctx)
	var changes sync.WaitGroup
	defer changes.Wait()
	defer stop()
	changes.Go(func() {
		for edits := 0; changing.Err() == nil; edits++ {
			_ = f.Client.Update(changing, flooding(edits%heldNames, 1+edits)) // It fails once the measurement is over.
			time.Sleep(10 * time.Millisecond)
		}
	})
	before, errBefore := f.hostsPolicy(ctx)
	time.Sleep(time.Minute)
	after, errAfter := f.hostsPolicy(ctx)
	row(fmt.Sprint("a tenant keeps changing ", heldNames, " routes"), "%d writes of the policy in a minute", after.Generation-before.Generation)
	missed, lost := f.measureNewNames(ctx, "another's new name is held after", 100), heldNames
	for name := range admissionpolicy.HostTableOf(after) {
		if strings.HasPrefix(name, "app") {
			lost--
		}
	}
	peak, errPeak := f.peakMiB()
	row("meanwhile", "%d of the others' names lost, peak %.0f MiB", lost, peak)
	if lost > 0 || peak > mostMiB {
		missed = errors.Join(missed, fmt.Errorf("one tenant's routes cost others their names, or the manager over %d MiB", mostMiB))
	}
	return errors.Join(errBefore, errAfter, errPeak, missed)
}
