import { useEffect, useState } from "preact/hooks";
import { mountPage } from "../../shared/page.js";
import { AssistView } from "./AssistView.jsx";
import { ChatView } from "./ChatView.jsx";
import "./chat.css";

function ChatPage({ mode, hasExplorer }) {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
  const isAssist = hash === "#assist";
  const links = [
    { href: "#chat", label: "Chat", isCurrent: !isAssist },
    { href: "#assist", label: "Assist", isCurrent: isAssist },
    ...(hasExplorer ? [{ href: "explorer", label: "Explorer" }] : []),
    { href: "docs", label: "API" },
  ];
  return (
    <>
      <ChatView links={links} mode={mode} isVisible={!isAssist} />
      {isAssist && <AssistView links={links} />}
    </>
  );
}

mountPage(ChatPage);
