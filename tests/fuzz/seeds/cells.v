module c(input a, b, k, output s, y, q);
  ADD u(a, b, q, s, co); GATE g(.CK(k), .E(co), .GCK(gk)); FF f(.CK(gk), .D(n), .QN(n));
  FFSCAN h(gk, n, a, b, s, q); CAMO x(.A(a), .B(q), .Y(t)); MUXI m(t, a, b, y);
endmodule

