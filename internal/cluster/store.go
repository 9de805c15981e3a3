package cluster

import (
	"sync"

	"k8s.io/apimachinery/pkg/util/resourceversion"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/zoperator/zoperator/internal/object"
)

// store is an informer's cache with the manager's own latest writes laid over
// it, so that a pass never repeats a write that the watch has yet to report.
// What it returns is shared, and must not be changed.
type store struct {
	mu sync.Mutex
	// cache is nil while the kind is not watched; every read then misses.
	cache  toolscache.Indexer
	recent map[string]write
	// missed says that there has been a read or a write meanwhile.
	missed bool
}

type write struct {
	object  object.Object
	deleted bool
	// judged says that the pass which made it reports on the result, so its event is no news.
	judged bool
}

func key(namespace, name string) string {
	return toolscache.NewObjectName(namespace, name).String()
}

// attach reports whether the store was used while it had no cache.
func (s *store) attach(cache toolscache.Indexer) (missed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	missed, s.missed = s.missed, false
	s.cache, s.recent = cache, map[string]write{}
	return missed
}

func (s *store) miss() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.missed = true
}

func (s *store) watched() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cache != nil
}

func (s *store) get(namespace, name string) object.Object { return unpack(s.latest(namespace, name)) }

func (s *store) latest(namespace, name string) object.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cache == nil {
		s.missed = true
		return nil
	}
	key := key(namespace, name)
	if last, ok := s.recent[key]; ok && !s.caughtUp(key, last) {
		if last.deleted {
			return nil
		}
		return last.object
	}
	return s.cached(key)
}

func (s *store) cached(key string) object.Object {
	item, _, _ := s.cache.GetByKey(key)
	obj, _ := item.(object.Object)
	return obj
}

// listIfChanged returns all that the cache has, unless that is still of the given version, which it updates.
func listIfChanged[T any](s *store, version *string) (all []*T, changed bool) {
	// The version is read first, so a change in between only costs another list.
	present := s.cache.LastStoreSyncResourceVersion()
	if present != "" && present == *version {
		return nil, false
	}
	for _, item := range s.cache.List() {
		all = append(all, item.(*T))
	}
	*version = present
	return all, true
}

// byIndex reads the cache alone.
func (s *store) byIndex(index, value string) []object.Object {
	s.mu.Lock()
	cache := s.cache
	s.mu.Unlock()
	if cache == nil {
		return nil
	}
	items, _ := cache.ByIndex(index, value)
	objects := make([]object.Object, len(items))
	for i, item := range items {
		objects[i] = item.(object.Object)
	}
	return objects
}

// written names the objects that match among those that the manager has just written.
func (s *store) written(matches func(object.Object) bool) (names []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, last := range s.recent {
		if matches(last.object) {
			names = append(names, last.object.GetName())
		}
	}
	return names
}

// judged reports whether an object is the very version that such a write has left.
func (s *store) judged(obj object.Object) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.recent[key(obj.GetNamespace(), obj.GetName())]
	return last.judged && last.object.GetResourceVersion() == obj.GetResourceVersion()
}

func (s *store) caughtUp(key string, last write) bool {
	version := last.object.GetResourceVersion()
	order, err := resourceversion.CompareResourceVersion(s.cache.LastStoreSyncResourceVersion(), version)
	if err != nil || order < 0 {
		return false
	}
	// A deletion has no version of its own to wait for: wait until the deleted one is out.
	cached := s.cached(key)
	return !last.deleted || cached == nil || cached.GetResourceVersion() != version
}

// hasSeen reports whether the watch has come as far as that version of an object.
func (s *store) hasSeen(obj object.Object) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cache != nil && s.caughtUp("", write{object: obj})
}

func (s *store) remember(last write) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cache != nil {
		s.recent[key(last.object.GetNamespace(), last.object.GetName())] = last
	} else {
		s.missed = true
	}
}

// sweep forgets the writes that the cache has caught up with. It returns those
// that left no trace there: an object made and deleted again during a broken
// watch causes no event at all.
func (s *store) sweep() (vanished []object.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, last := range s.recent {
		if !s.caughtUp(key, last) {
			continue
		}
		delete(s.recent, key)
		if !last.deleted && s.cached(key) == nil {
			vanished = append(vanished, last.object)
		}
	}
	return vanished
}
