package controllers

import (
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// remembered holds what passes leave for later ones. It is lost only with the manager, and so with all work under way.
type remembered struct {
	mu       sync.Mutex
	byTenant map[string]*tenantMemory
}

type tenantMemory struct {
	namespaces map[string]*namespaceMemory
	// countDue is until when the status waits for quotas to be counted.
	countDue time.Time
	team
}

type namespaceMemory struct {
	last   lastPass
	survey lastSurvey
	// task is nil unless the namespace has passes of its own.
	task *task
}

// withTenant calls use under the lock.
func (s *remembered) withTenant(name string, use func(*tenantMemory)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byTenant[name] == nil {
		s.byTenant[name] = &tenantMemory{namespaces: map[string]*namespaceMemory{}}
	}
	if use(s.byTenant[name]); len(s.byTenant[name].namespaces) == 0 && s.byTenant[name].workers == 0 && s.byTenant[name].outdatedAt.IsZero() {
		delete(s.byTenant, name)
	}
}

func (t *tenantMemory) of(namespace string) *namespaceMemory {
	if t.namespaces[namespace] == nil {
		t.namespaces[namespace] = &namespaceMemory{}
	}
	return t.namespaces[namespace]
}

func (s *remembered) with(tenant, namespace string, use func(*namespaceMemory)) {
	s.withTenant(tenant, func(t *tenantMemory) { use(t.of(namespace)) })
}

// get returns a copy, which is empty for a namespace that is not known.
func (s *remembered) get(key reconcile.Request) namespaceMemory {
	s.mu.Lock()
	defer s.mu.Unlock()
	if tenant := s.byTenant[key.Name]; tenant != nil && tenant.namespaces[key.Namespace] != nil {
		return *tenant.namespaces[key.Namespace]
	}
	return namespaceMemory{}
}

func (s *remembered) tenants() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.byTenant)
}

// lastPass returns nothing for a tenant whose status is about another spec.
func (s *remembered) lastPass(config *v1alpha1.UserConfig, namespace string) lastPass {
	if config.Status.ObservedGeneration != config.Generation {
		return lastPass{}
	}
	return s.get(keyFor(config.Name, namespace)).last
}

// forget drops the namespaces that are neither kept nor being worked on, and returns them.
func (s *remembered) forget(tenant string, kept map[string]bool) (dropped []string) {
	s.withTenant(tenant, func(t *tenantMemory) {
		for namespace, known := range t.namespaces {
			if !kept[namespace] && (known.task == nil || !known.task.withdraw()) {
				delete(t.namespaces, namespace)
				dropped = append(dropped, namespace)
			}
		}
		if len(kept) == 0 {
			t.outdatedAt = time.Time{}
		}
	})
	return dropped
}
