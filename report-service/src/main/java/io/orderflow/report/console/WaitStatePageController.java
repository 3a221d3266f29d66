package io.orderflow.report.console;

import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Strings;
import io.orderflow.report.query.GateQueries;
import io.orderflow.report.query.JobQueries;
import io.orderflow.report.query.SyncQueries;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Serves the pages for gates, sync steps and stopped jobs. */
@Controller
class WaitStatePageController {
  private static final int PANELS_PER_PAGE = 15;

  private final GateQueries gateQueries;
  private final SyncQueries syncQueries;
  private final JobQueries jobQueries;
  private final ConsoleEventSender eventSender;

  WaitStatePageController(
      GateQueries gateQueries,
      SyncQueries syncQueries,
      JobQueries jobQueries,
      ConsoleEventSender eventSender) {
    this.gateQueries = gateQueries;
    this.syncQueries = syncQueries;
    this.jobQueries = jobQueries;
    this.eventSender = eventSender;
  }

  @GetMapping("/gates")
  String showGates(@RequestParam @Nullable String after, Model model) {
    model.addAttribute("gates", gateQueries.listGates(after, PANELS_PER_PAGE));
    return "gates";
  }

  @GetMapping("/sync")
  String showSyncPoints(@RequestParam @Nullable String after, Model model) {
    model.addAttribute("syncPoints", syncQueries.listSyncPoints(after, PANELS_PER_PAGE));
    return "sync";
  }

  @GetMapping("/jobs")
  String showStoppedJobs(@RequestParam @Nullable String after, Model model) {
    model.addAttribute("jobs", jobQueries.listStoppedJobs(after, PANELS_PER_PAGE));
    return "jobs";
  }

  @PostMapping("/jobs/stop")
  String stopJob(@RequestParam String job, RedirectAttributes redirect) {
    String jobName = job.strip();
    eventSender
        .sendEvent(
            new OrderEvent.StopJob(jobName, null),
            "Stopped the job " + Strings.quote(jobName) + ".")
        .addToRedirect(redirect);
    return "redirect:/jobs";
  }

  @PostMapping("/jobs/unstop")
  String unstopJob(@RequestParam String job, RedirectAttributes redirect) {
    eventSender
        .sendEvent(
            new OrderEvent.UnstopJob(job, null), "Unstopped the job " + Strings.quote(job) + ".")
        .addToRedirect(redirect);
    return "redirect:/jobs";
  }
}
