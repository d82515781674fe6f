// A running checksum: each byte is added to a rotated sum, and a counter marks each eighth one.
module checksum (
  input clk, rst_n, valid,
  input [7:0] data,
  output [7:0] sum,
  output done
);
  wire [2:0] count;
  accumulator adder (.clk(clk), .rst_n(rst_n), .enable(valid), .addend(data), .total(sum));
  counter #(.WIDTH(3)) bytes (.clk(clk), .rst_n(rst_n), .enable(valid), .value(count));
  assign done = &count;
endmodule

module accumulator (input clk, rst_n, enable, input [7:0] addend, output reg [7:0] total);
  always @(posedge clk or negedge rst_n)
    if (!rst_n) total <= 8'h5a;
    else if (enable) total <= {total[6:0], total[7]} + addend;
endmodule

module counter #(parameter WIDTH = 1) (input clk, rst_n, enable, output reg [WIDTH-1:0] value);
  always @(posedge clk or negedge rst_n)
    if (!rst_n) value <= 0;
    else if (enable) value <= value + 1;
endmodule
