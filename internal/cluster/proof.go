package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
)

const (
	// loadingTime is far more than an API server needs to act on a new admission policy.
	loadingTime = 10 * time.Second
	// usualLoadingTime is how long after that write a pass waits for it, which spares the first tenants a second pass and status.
	usualLoadingTime = 2 * time.Second
)

var (
	errBeingWritten   = errors.New("is missing or has been changed, and is about to be written")
	errEarlierVersion = errors.New("the API server still goes by an earlier version of the namespace")
)

// prove shows that the API server enforces one level of the Namespace's policy. It
// sends no canary if one has met these very admission policies, unless the proof insists.
func (p *Pass) prove(ctx context.Context, proof diff.Proof, namespace object.Object) error {
	policies := &p.cluster.policies
	writtenWithin := func(span time.Duration) bool {
		written := policies.written.Load()
		return written != nil && time.Since(*written) < span
	}
	for began, waited := time.Now(), proof.Insists; ; {
		revision, versions, err := policies.present(ctx, proof.Level, admissionpolicy.Deny.IsOn(namespace, "nodeSelector"))
		if last, _ := policies.proven.Load(proof.Level); err == nil && (proof.Insists || last != versions) {
			if !waited {
				waited = true
				defer policies.takeTurn()()
				continue
			}
			err = p.sendCanary(ctx, proof.Level, revision, namespace)
		}
		passing := writtenWithin(usualLoadingTime) || errors.Is(err, errBeingWritten) || errors.Is(err, errEarlierVersion)
		switch {
		case err == nil:
			policies.proven.Store(proof.Level, versions)
			return nil
		case !proof.Level.Always, !passing, time.Since(began) > usualLoadingTime:
			return &diff.Unproven{Level: proof.Level, Cause: err, Loading: errors.Is(err, errBeingWritten) || writtenWithin(loadingTime)}
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// takeTurn lets one pass ask for all that do not insist, but holds them up no longer than they would wait anyway.
func (p *policies) takeTurn() (done func()) {
	select {
	case p.turn <- struct{}{}:
		return func() { <-p.turn }
	case <-time.After(usualLoadingTime):
		return func() {}
	}
}

// present fails unless the cache shows each of the level's objects as declared. Some clusters refuse the mutating ones, which only a nodeSelector needs.
func (p *policies) present(ctx context.Context, level admissionpolicy.Level, mutates bool) (revision, versions string, _ error) {
	all, err := p.lastDeclared(ctx)
	if err == nil && level == admissionpolicy.Baseline {
		err = p.unguarded(ctx)
	}
	if err != nil {
		return "", "", err
	}
	for i, declared := range all.objects[level] {
		mutating := strings.HasPrefix(declared.GetKind(), "Mutating")
		if mutating && !mutates {
			continue
		}
		stored, err := readPolicy(ctx, p.cache, declared, client.UnsafeDisableDeepCopy)
		if err != nil {
			return "", "", err
		}
		if !all.match(stored, declared) {
			if failure, failed := p.failures.Load(refOf(declared)); failed {
				return "", "", fmt.Errorf("the %s cannot be put in place: %w", refOf(declared), failure.(error))
			}
			signal(p.missed)
			return "", "", fmt.Errorf("the %s %w", refOf(declared), errBeingWritten)
		}
		// A canary does not meet a mutating policy.
		if !mutating {
			versions += fmt.Sprint(stored.GetUID(), stored.GetGeneration())
		}
		if i == 0 {
			_, revision = splitRevision(stored)
		}
	}
	return revision, versions, nil
}

// signal does nothing if a signal is waiting already.
func signal(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

// sendCanary is a dry run, so it creates nothing even if no policy objects.
func (p *Pass) sendCanary(ctx context.Context, level admissionpolicy.Level, revision string, namespace object.Object) error {
	canary := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: level.Canary(), Labels: map[string]string{v1alpha1.LabelApplied: "true"}}}
	warnings, err := p.cluster.wire.TryCreate(ctx, resourceOf(object.ConfigMap, p.namespace), canary)
	reply := strings.Join(warnings, " ")
	if !level.Warns {
		reply = fmt.Sprint(err)
	}
	_, rest, objected := strings.Cut(reply, level.CanaryReply(revision))
	seen, _, _ := strings.Cut(rest, " ")
	switch order, unordered := resourceversion.CompareResourceVersion(seen, namespace.GetResourceVersion()); {
	case objected && unordered == nil && order >= 0:
		return nil
	case objected:
		return errEarlierVersion
	case err != nil:
		return fmt.Errorf("a dry run that the ValidatingAdmissionPolicy %s must object to got another answer: %w", level.Name(), err)
	default:
		return fmt.Errorf("the API server let a dry run pass that the ValidatingAdmissionPolicy %s must object to; check that its admission plugin is on", level.Name())
	}
}
