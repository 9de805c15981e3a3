package controllers

import (
	"cmp"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/status"
)

// deletions remembers the bindings that were last deleted. Two passes can both succeed in deleting one, and only the first reports it.
type deletions struct {
	mu   sync.Mutex
	seen *lru.Cache
}

func newDeletions() *deletions { return &deletions{seen: lru.New(4096)} }

func (d *deletions) withoutRepeats(changes []status.AccessChange) []status.AccessChange {
	d.mu.Lock()
	defer d.mu.Unlock()
	own := map[types.UID]bool{}
	return slices.DeleteFunc(changes, func(change status.AccessChange) bool {
		uid := change.Write.UID
		if change.Write.ResourceVersion != "" || own[uid] {
			return false
		}
		_, repeated := d.seen.Get(uid)
		d.seen.Add(uid, nil)
		own[uid] = !repeated
		return repeated
	})
}

// auditLag is how long an Event waits for the changes in a team's other namespaces.
const auditLag = time.Second

// trail logs changes to access as they happen, and sums them up in one Event when it ends.
type trail struct {
	installation

	mu      sync.Mutex
	config  *v1alpha1.UserConfig
	changes []status.AccessChange
	// ended has each later change wait for auditLag, and not for end.
	ended bool
}

func (t *trail) record(pass status.Pass) {
	config := pass.Home.Config
	changes := pass.AccessChanges(&config.Status)
	if len(changes) == 0 || t.fromOutside {
		return
	}
	changes = t.deletions.withoutRepeats(changes)
	for _, change := range changes {
		logger := cmp.Or(t.options.AuditLog, log.Log).WithName("audit").WithValues("tenant", config.Name, "generation", config.Generation, "action", change.Action,
			"kind", change.Subject.Kind, "subject", change.SubjectName(), "role", change.Role, "namespace", change.Namespace, "cause", change.Cause)
		if change.Layer != "" {
			logger = logger.WithValues("layer", change.Layer)
		}
		if change.Rights != "" {
			logger = logger.WithValues("rights", change.Rights)
		}
		if !change.Until.IsZero() {
			logger = logger.WithValues("until", change.Until.Format(time.RFC3339))
		}
		logger.Info("Access changed")
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended && len(t.changes) == 0 {
		time.AfterFunc(auditLag, t.end)
	}
	t.config, t.changes = config, append(t.changes, changes...)
}

func (t *trail) end() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.changes) > 0 {
		// The recorder merges Events that differ in their note alone. No other pass has made this write.
		t.events.Eventf(t.config, &t.changes[0].Write, corev1.EventTypeNormal, v1alpha1.EventAccessChanged, "Bind", "%s", status.AccessNote(t.changes))
	}
	t.config, t.changes, t.ended = nil, nil, true
}
