// Package addon renders one version of an add-on with Kustomize, in memory,
// with no network, disk or plugin, and within fixed limits.
package addon

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// longestError bounds what is kept of an error, which may quote whole files.
const longestError = 16 << 10

// Request is all that a rendering depends on. The tenant's namespace is not part of it.
type Request struct {
	// Revision stands for Files in the cache's key.
	Revision string
	Files    map[string]v1alpha1.FileContent `json:"-"`
	Version  string
	// WrittenFor is the version that the Corefile in Config, if any, was written for.
	WrittenFor string
	Config     map[string]v1alpha1.ConfigMapData
	Patches    []v1alpha1.Patch
}

// Object is a rendered object. Its body is shared, and must not be changed.
type Object struct {
	Kind *object.Kind
	Body object.Object
}

// Rendering is the objects for a request, or why there are none.
type Rendering struct {
	Objects []Object
	// Warnings tell of what is accepted, but does nothing or may surprise. They name neither the add-on nor its version.
	Warnings []v1alpha1.Warning
	Err      error
	once     sync.Once
}

// Cache shares a rendering for as long as anyone holds on to it.
type Cache struct {
	mu         sync.Mutex
	renderings map[[sha256.Size]byte]weak.Pointer[Rendering]
	runs       atomic.Int64
}

// Runs returns how often Kustomize has been run.
func (c *Cache) Runs() int64 { return c.runs.Load() }

// Render returns the rendering for a request. A nil Cache renders every time.
func (c *Cache) Render(request Request) *Rendering {
	if c == nil {
		c = &Cache{}
	}
	rendering := c.entry(request)
	rendering.once.Do(func() {
		c.runs.Add(1)
		// Neither Kustomize nor the Corefile parser is safe from odd input.
		defer func() {
			if cause := recover(); cause != nil {
				rendering.Err = fmt.Errorf("its files, config or patches are malformed: %v", cause)
			}
		}()
		rendering.Objects, rendering.Warnings, rendering.Err = render(request)
		if err := rendering.Err; err != nil && len(err.Error()) > longestError {
			rendering.Err = errors.New(clip(err.Error(), longestError))
		}
	})
	return rendering
}

func (c *Cache) entry(request Request) *Rendering {
	encoded, _ := json.Marshal(request) // Strings and maps of them always encode.
	key := sha256.Sum256(encoded)
	c.mu.Lock()
	defer c.mu.Unlock()
	if rendering := c.renderings[key].Value(); rendering != nil {
		return rendering
	}
	if c.renderings == nil {
		c.renderings = map[[sha256.Size]byte]weak.Pointer[Rendering]{}
	}
	rendering := &Rendering{}
	c.renderings[key] = weak.Make(rendering)
	runtime.AddCleanup(rendering, c.forget, key)
	return rendering
}

func (c *Cache) forget(key [sha256.Size]byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.renderings[key].Value() == nil {
		delete(c.renderings, key)
	}
}
