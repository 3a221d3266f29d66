package com.example.greeter;

import io.orderflow.client.OrderflowClient;
import java.util.Map;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class GreeterApplication {
  public static void main(String[] args) {
    SpringApplication.run(GreeterApplication.class, args);
  }

  /** Adds an order if the arguments are ID NAME. */
  @Bean
  CommandLineRunner orderRunner(OrderflowClient orderflow) {
    return args -> {
      if (args.length == 2) {
        // Throws if the engine rejects the order, as it does an id that it has already seen.
        orderflow.addOrder(args[0], "greeting", Map.of("name", args[1])).get();
      }
    };
  }
}
