module r(input k, r, s, input [1:0] d, output reg [1:0] q = 2, output reg l, output y);
  always @(posedge k or negedge r, posedge s) if (!r) q <= 0; else if (s) q <= 3; else if (l) q <= d;
  always @* begin if (~k) l = d[0]; end
  initial begin l <= 1'b0; end
  (* init = 1'h1 *) wire n;
  \$_SDFFE_PN0P_ f(.C(k), .R(r), .E(s), .D(q[0]), .Q(n));
  SDFFRS_X1 g(n, r, s, l, r, k, , m); FA_X1 h(.A(m), .B(n), .CI(l), .CO(y), .S());
endmodule
