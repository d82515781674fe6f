`timescale 1ns/1ps
(* top *) module t(a, b, y, \z[0] , io); // c
  input [3:0] a; input b; output [0:2] y; output \z[0] ; inout io;
  wire [1:0] w = {2{a[0]}} ^ 2'h1; supply0 g;
  s u[1:0] (.i(a[2:1]), .j(w), .o(y[0:1]));
  assign #1 y[2] = a == 4'b1x01 || !b ? ~&a : g, \z[0] = 1'd1;
endmodule
module s(input i, j, output o); nand #(1) (o, i, j), n(k, i, ~j); endmodule
