package harness

import (
	"bytes"
	"context"
	"net"
	"strings"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Delay puts the API server a round trip away, as on a managed cluster, until the context ends. That holds for
// Config, Client, Kubeconfig and whatever starts later. It adds latency, and limits no throughput.
func (c *Cluster) Delay(ctx context.Context, roundTrip time.Duration) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", Loopback+":0")
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	target := strings.TrimPrefix(c.Config.Host, "https://")
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := new(net.Dialer).DialContext(ctx, "tcp", target)
			if err != nil {
				_ = near.Close()
				continue
			}
			go relay(far, near, roundTrip/2)
			go relay(near, far, roundTrip/2)
		}
	}()
	c.Config, c.Kubeconfig = rest.CopyConfig(c.Config), c.path("delayed.kubeconfig")
	c.Config.Host = "https://" + listener.Addr().String()
	if c.Client, err = client.NewWithWatch(c.Config, client.Options{Scheme: c.Client.Scheme()}); err != nil {
		return err
	}
	return WriteKubeconfig(c.Config, c.Kubeconfig)
}

func relay(to, from net.Conn, delay time.Duration) {
	type packet struct {
		data []byte
		due  time.Time
	}
	packets := make(chan packet, 4096)
	go func() {
		defer close(packets)
		buffer := make([]byte, 64<<10)
		for {
			n, err := from.Read(buffer)
			if packets <- (packet{bytes.Clone(buffer[:n]), time.Now().Add(delay)}); err != nil {
				return
			}
		}
	}()
	defer func() { _ = to.Close() }()
	for p := range packets {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data) // The other direction's read fails too, and ends both.
	}
}
