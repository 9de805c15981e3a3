package harness

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Loopback is the only address that the harness listens on.
const Loopback = "127.0.0.1"

// Process is a program that the harness started, with its output in a file.
type Process struct {
	LogPath string
	cmd     *exec.Cmd
	exited  chan struct{}
}

// StartProcess starts a program that ends with this one at the latest.
func StartProcess(logPath string, env []string, path string, args ...string) (*Process, error) {
	output, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	process := &Process{LogPath: logPath, cmd: exec.Command(path, args...), exited: make(chan struct{})}
	process.cmd.Stdout, process.cmd.Stderr = output, output
	process.cmd.Env = append(os.Environ(), env...)
	process.cmd.SysProcAttr = childAttributes()
	if err := process.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = process.cmd.Wait() // The log says why.
		close(process.exited)
	}()
	return process, nil
}

// PID returns the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Kill ends the process as a crash would, and waits until it is gone.
func (p *Process) Kill() { p.signal(syscall.SIGKILL) }

// Stop asks the process to end, and waits until it is gone.
func (p *Process) Stop() { p.signal(syscall.SIGTERM) }

func (p *Process) signal(signal syscall.Signal) {
	_ = p.cmd.Process.Signal(signal) // It may have ended by itself.
	<-p.exited
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Log returns all that the process has printed.
func (p *Process) Log() string {
	content, _ := os.ReadFile(p.LogPath)
	return string(content)
}

// WaitUntilServing waits for url to answer 200, and fails early if the process ends.
func (p *Process) WaitUntilServing(ctx context.Context, client *http.Client, url string) error {
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 3*time.Minute, true, func(ctx context.Context) (bool, error) {
		if p.Exited() {
			return false, fmt.Errorf("it ended: %s", p.cmd.ProcessState)
		}
		_, err := Fetch(ctx, client, url)
		return err == nil, nil
	})
	if err != nil {
		lines := strings.Split(p.Log(), "\n")
		return fmt.Errorf("waiting for %s at %s: %w\n%s", p.cmd.Path, url, err, strings.Join(lines[max(0, len(lines)-20):], "\n"))
	}
	return nil
}

// Fetch returns the body of a 200 answer to a GET.
func Fetch(ctx context.Context, client *http.Client, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("GET %s: %s", url, response.Status)
	}
	return string(body), err
}

const firstPort, portsInBlock, portBlocks = 12000, 400, 50

var ports = struct {
	sync.Mutex
	next int
	// claims listen on the first port of each block that is this process's, which keeps other processes out of it.
	claims []net.Listener
}{next: os.Getpid() % portBlocks * portsInBlock}

// FreeAddress returns a loopback address to listen on. It is below the range
// from which the kernel hands out ports, and in a block of this process's own,
// so that nothing takes it before a program binds it, or while that restarts.
func FreeAddress() string {
	ports.Lock()
	defer ports.Unlock()
	for {
		address := net.JoinHostPort(Loopback, strconv.Itoa(firstPort+ports.next%(portsInBlock*portBlocks)))
		startsBlock := ports.next%portsInBlock == 0
		ports.next += 2 // Vault also listens on the port after the one that it is given.
		switch listener, err := net.Listen("tcp", address); {
		case startsBlock && err != nil:
			ports.next += portsInBlock - 2
		case startsBlock:
			ports.claims = append(ports.claims, listener)
		case err == nil && listener.Close() == nil:
			return address
		}
	}
}
