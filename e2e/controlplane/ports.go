package controlplane

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

// WorkloadHost is the address on which workloads listen.
const WorkloadHost = machine.Loopback

// A port is a TCP port on loopback.
type port int

func (p port) String() string  { return strconv.Itoa(int(p)) }
func (p port) address() string { return net.JoinHostPort(machine.Loopback, p.String()) }

func (p port) accepts(ctx context.Context) error { return machine.Accepts("tcp", p.address())(ctx) }

// reservations holds the UDP port of the same number for each port that was picked. That keeps other control
// planes from picking it while its server is not listening, for as long as this process lives.
var reservations sync.Map

// freePorts picks below the ephemeral range, so that no outgoing connection takes a port during a restart.
func freePorts(ctx context.Context, n int) ([]port, error) {
	var ports []port
	for range 1000 {
		p := port(10000 + rand.IntN(22000)) //nolint:gosec // Not a secret.
		reservation, err := new(net.ListenConfig).ListenPacket(ctx, "udp", p.address())
		if err != nil {
			continue
		}
		reservations.Store(p, reservation)
		if l, err := listen(ctx, p); err == nil && l.Close() == nil {
			if ports = append(ports, p); len(ports) == n {
				return ports, nil
			}
		}
	}
	return nil, errors.New("cannot find a free port on loopback")
}

func listen(ctx context.Context, p port) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", p.address())
}

// FreePort returns a port on WorkloadHost that no control plane uses.
func FreePort(ctx context.Context) (string, error) {
	ports, err := freePorts(ctx, 1)
	if err != nil {
		return "", err
	}
	return ports[0].String(), nil
}
