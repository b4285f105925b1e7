package expr

import (
	"math/bits"
	"net/netip"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// cidrSubnet(prefix, newBits, index) returns one of the subnets that are newBits longer than the prefix.
func cidrSubnet(f *frame, args []ref.Val) ref.Val {
	text, newBits, index := f.text(args[0]), asInt(args[1]), asInt(args[2])
	f.spend(2*callCost + runeCost*len(text))
	prefix, err := netip.ParsePrefix(text)
	switch {
	case err != nil:
		return f.errorf("cannot divide %.50q: it is not a prefix such as 10.0.0.0/16", text)
	case newBits < 0 || newBits > prefix.Addr().BitLen()-prefix.Bits():
		return f.errorf("cannot extend the prefix %s by %d bits", prefix, newBits)
	case index < 0 || bits.Len(uint(index)) > newBits:
		return f.errorf("cannot number a subnet %d with %d new bits", index, newBits)
	}
	length, address := prefix.Bits()+newBits, prefix.Masked().Addr().AsSlice()
	for bit := length - 1; index != 0; bit, index = bit-1, index>>1 {
		address[bit/8] |= byte(index&1) << (7 - bit%8)
	}
	first, _ := netip.AddrFromSlice(address)
	return types.String(netip.PrefixFrom(first, length).String())
}
