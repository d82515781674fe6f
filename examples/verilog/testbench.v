// Prints the outputs for 1,000 cycles of random input. With KEY defined, the chip is the locked one.
`timescale 1ns / 1ps
module testbench;
  reg clk = 0, rst_n = 1, valid = 0;
  reg [7:0] data = 0;
  wire [7:0] sum;
  wire done;
  integer seed = 1;

`ifdef KEY
  wire [0:15] k = `KEY;
  checksum chip (clk, rst_n, valid, data, sum, done, k[0], k[1], k[2], k[3], k[4], k[5], k[6],
                 k[7], k[8], k[9], k[10], k[11], k[12], k[13], k[14], k[15]);
`else
  checksum chip (clk, rst_n, valid, data, sum, done);
`endif

  initial begin
    #10 rst_n = 0;
    repeat (1000) begin
      #10 {valid, data} = $random(seed);
      rst_n = $random(seed) % 50 != 0;
      #10 clk = 1;
      #10 clk = 0;
      $display("%h %b", sum, done);
    end
  end
endmodule
