package controllers

import (
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
)

// remembered holds what passes leave for later ones, by tenant and namespace.
type remembered struct {
	mu       sync.Mutex
	byTenant map[string]map[string]*namespaceMemory
}

type namespaceMemory struct {
	// countDue is, for home, until when the tenant's status waits for quotas to be counted.
	countDue time.Time
	last     lastPass
	survey   lastSurvey
	// running says that a pass is at work in the namespace, and share is what that may write to its quota.
	running bool
	share   corev1.ResourceList
	// passedOver says that a later pass has had to leave the namespace out.
	passedOver bool
	// late is what came of the latest work that outlasted its pass.
	late *namespaceResult
}

// with calls use under the lock.
func (s *remembered) with(tenant, namespace string, use func(*namespaceMemory)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byTenant == nil {
		s.byTenant = map[string]map[string]*namespaceMemory{}
	}
	if s.byTenant[tenant] == nil {
		s.byTenant[tenant] = map[string]*namespaceMemory{}
	}
	if s.byTenant[tenant][namespace] == nil {
		s.byTenant[tenant][namespace] = &namespaceMemory{}
	}
	use(s.byTenant[tenant][namespace])
}

func (s *remembered) tenants() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.byTenant)
}

// lastPass returns nothing for a tenant whose status is about another spec.
func (s *remembered) lastPass(config *v1alpha1.UserConfig, namespace string) lastPass {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.byTenant[config.Name][namespace]; known != nil && config.Status.ObservedGeneration == config.Generation {
		return known.last
	}
	return lastPass{}
}

func (s *remembered) lastSurvey(ns *resolve.Namespace) lastSurvey {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.byTenant[ns.Config.Name][ns.Name]; known != nil {
		return known.survey
	}
	return lastSurvey{}
}

// busy returns the namespaces that earlier passes are still at work in, with their shares.
func (s *remembered) busy(tenant string) (shares map[string]corev1.ResourceList) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for namespace, known := range s.byTenant[tenant] {
		if known.running {
			if shares == nil {
				shares = map[string]corev1.ResourceList{}
			}
			shares[namespace], known.passedOver = known.share, true
		}
	}
	return shares
}

// forget drops the namespaces that are neither kept nor busy, and returns them.
func (s *remembered) forget(tenant string, kept func(namespace string) bool) (dropped []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for namespace, known := range s.byTenant[tenant] {
		if !known.running && !kept(namespace) {
			delete(s.byTenant[tenant], namespace)
			dropped = append(dropped, namespace)
		}
	}
	if len(s.byTenant[tenant]) == 0 {
		delete(s.byTenant, tenant)
	}
	return dropped
}
