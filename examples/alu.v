// A 16-bit arithmetic and logic unit, in gates and continuous assignments.
// op: 0 adds, 1 subtracts, 2 is a AND b, 3 is a XOR b.
module slice (input a, b, carry_in, input [1:0] op, output y, carry_out);
  wire addend = b ^ op[0];
  wire half = a ^ addend;
  assign carry_out = (a & addend) | (half & carry_in);
  assign y = op[1] ? (op[0] ? a ^ b : a & b) : half ^ carry_in;
endmodule

module nibble (input [3:0] a, b, input carry_in, input [1:0] op, output [3:0] y, output carry_out);
  wire [2:0] carry;
  slice s0 (a[0], b[0], carry_in, op, y[0], carry[0]);
  slice s1 (a[1], b[1], carry[0], op, y[1], carry[1]);
  slice s2 (a[2], b[2], carry[1], op, y[2], carry[2]);
  slice s3 (a[3], b[3], carry[2], op, y[3], carry_out);
endmodule

module alu (input [15:0] a, b, input [1:0] op, output [15:0] y, output carry_out, zero);
  wire [2:0] carry;
  nibble n0 (a[3:0], b[3:0], op[0], op, y[3:0], carry[0]);
  nibble n1 (a[7:4], b[7:4], carry[0], op, y[7:4], carry[1]);
  nibble n2 (a[11:8], b[11:8], carry[1], op, y[11:8], carry[2]);
  nibble n3 (a[15:12], b[15:12], carry[2], op, y[15:12], carry_out);
  assign zero = ~|y;
endmodule
